#pragma once

// The routing in which every node shares what it holds for a destination among the next hops of its shortest paths, in
// proportion to their capacities.

#include <vector>

#include "graphs/built_network.hpp"
#include "kernels/paths/demands.hpp"
#include "support/runtime/runtime.hpp"

namespace tailbound::graphs {

/// Roughly what `even_split` takes one core. It depends on the graph alone.
[[nodiscard]] double even_split_core_s(const WeightedGraph& collapsed);
/// The same for one destination.
[[nodiscard]] double split_core_s(const WeightedGraph& collapsed);

/// The messages on each arc under all-to-all.
[[nodiscard]] std::vector<double> even_split(const WeightedGraph& collapsed, Context& context);

/// The same for the messages to some vertices, of which a thread takes `chunk_destinations` at a time. They are those
/// of `demands`, if it has any.
[[nodiscard]] std::vector<double> even_split(const WeightedGraph& collapsed, const std::vector<Vertex>& destinations,
                                             std::uint64_t chunk_destinations, Context& context,
                                             const kernels::Demands& demands = {});

/// The same for the messages to one vertex.
[[nodiscard]] std::vector<double> even_split_to(const WeightedGraph& collapsed, Vertex destination);

/// By cable. See `Symmetry`.
[[nodiscard]] std::vector<std::size_t> kinds_of_links(const Graph& graph);

/// `even_split` from one destination, in a network that has a `Symmetry`.
[[nodiscard]] std::vector<double> symmetric_split(const BuiltNetwork& network);

}  // namespace tailbound::graphs
