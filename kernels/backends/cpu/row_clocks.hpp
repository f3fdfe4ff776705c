#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cpu/simd.hpp"

namespace tailbound::kernels::cpu {

[[nodiscard]] std::unique_ptr<Clocks> make_row_clocks(const SimdKernels& simd, const StepArrays& arrays,
                                                      const SyncRule& rule);

}  // namespace tailbound::kernels::cpu
