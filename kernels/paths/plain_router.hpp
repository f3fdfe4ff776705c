#pragma once

#include <memory>

#include "kernels/backends/backend.hpp"

namespace tailbound::kernels {

/// The reference: Dijkstra's search for one destination after another.
[[nodiscard]] std::unique_ptr<TreeRouter> make_plain_router(const PathGraph& graph);

}  // namespace tailbound::kernels
