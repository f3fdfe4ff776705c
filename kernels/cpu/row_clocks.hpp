#pragma once

#include <memory>

#include "kernels/backend.hpp"
#include "kernels/cpu/simd.hpp"

namespace tailbound::kernels::cpu {

[[nodiscard]] std::unique_ptr<Clocks> make_row_clocks(const SimdKernels& simd, const StepArrays& arrays,
                                                      const SyncRule& rule);

}  // namespace tailbound::kernels::cpu
