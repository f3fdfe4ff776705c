#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cpu/simd.hpp"

namespace tailbound::kernels::cpu {

[[nodiscard]] std::unique_ptr<TreeRouter> make_row_router(const SimdKernels& simd, const PathGraph& graph);

}  // namespace tailbound::kernels::cpu
