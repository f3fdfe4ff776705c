#pragma once

#include "kernels/backends/backend.hpp"
#include "tailbound/options.hpp"

namespace tailbound::kernels {

[[nodiscard]] std::vector<Device> cpu_devices();
[[nodiscard]] std::unique_ptr<Backend> open_cpu_backend(const RunOptions& options, int device);

/// The processor's own name.
[[nodiscard]] std::string processor_name();

}  // namespace tailbound::kernels
