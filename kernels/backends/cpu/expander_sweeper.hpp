#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cpu/simd.hpp"

namespace tailbound::kernels::cpu {

/// Whether a search reaches every vertex about as soon as it would in a random graph of the same degree.
[[nodiscard]] bool expands(const SweepGraph& graph);

[[nodiscard]] double expander_sweeper_bytes(const SweepGraph& graph);
[[nodiscard]] std::unique_ptr<Sweeper> make_expander_sweeper(const SimdKernels& simd, const SweepGraph& graph);

}  // namespace tailbound::kernels::cpu
