#pragma once

#include <optional>
#include <vector>

#include "graphs/routing/flow_problem.hpp"
#include "kernels/engine.hpp"

namespace tailbound::graphs {

/// Whether `even_split` takes no more than about a second.
[[nodiscard]] bool splits_at_once(const WeightedGraph& collapsed);

/// The messages on each arc under all-to-all, when every node shares what it holds for a destination among the next
/// hops of its shortest paths, in proportion to their capacities.
[[nodiscard]] std::vector<double> even_split(const WeightedGraph& collapsed, kernels::Engine& engine);

/// The reverse of that routing, for one source.
[[nodiscard]] SourceFlow even_flow(const FlowProblem& problem, Vertex source);

}  // namespace tailbound::graphs
