#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cpu/simd.hpp"

namespace tailbound::kernels::cpu {

[[nodiscard]] double band_sweeper_bytes(const SweepGraph& graph);
[[nodiscard]] std::unique_ptr<Sweeper> make_band_sweeper(const SimdKernels& simd, const SweepGraph& graph);

}  // namespace tailbound::kernels::cpu
