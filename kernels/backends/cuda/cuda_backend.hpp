#pragma once

#include "kernels/backends/backend.hpp"
#include "tailbound/options.hpp"

namespace tailbound::kernels {

[[nodiscard]] std::vector<Device> cuda_devices();
[[nodiscard]] std::unique_ptr<Backend> open_cuda_backend(const RunOptions& options, int device);

}  // namespace tailbound::kernels
