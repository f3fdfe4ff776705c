#pragma once

// The calls into the CUDA runtime that need no device compiler. Each is checked, and throws `RunError`.
// Every thread works in a stream of its own, so that one's copies overlap another's kernels.

#include <cstddef>
#include <memory>
#include <string>

#include "kernels/backends/backend.hpp"

namespace tailbound::kernels::cuda {

/// Makes `device` the calling thread's.
void use_device(int device);
/// Reports a launch that was refused. A fault while it runs shows at the next copy.
void check_launch(const char* kernel);
/// Copies in either direction, after the thread's earlier kernels, and waits for it.
void copy(void* to, const void* from, std::size_t bytes);
void require_device_memory(const char* what, double bytes);

/// An NVTX range in the domain "tailbound".
class Range {
 public:
  explicit Range(const char* name);
  ~Range();
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
};

// Defined in kernels.cu.

[[nodiscard]] std::unique_ptr<Backend> make_backend(int device, const std::string& hardware);
/// `step_time` of the first steps, from the kernel `startup_check`.
[[nodiscard]] std::vector<float> startup_sample(int device, const StepArrays& arrays, std::uint32_t steps);

}  // namespace tailbound::kernels::cuda
