#pragma once

// The order in which a job's ranks fill the endpoints.

#include <span>
#include <vector>

#include "graphs/graph.hpp"

namespace tailbound::graphs {

[[nodiscard]] std::vector<Vertex> endpoints_in_rank_order(const Graph& graph);

/// Host by host, where a host is the first word of a label. Hosts, and the adapters of each, go in the natural order of
/// their labels, and then by name.
void sort_by_labels(const Graph& graph, std::span<Vertex> hosts);

/// Gives `Graph::rank_keys` to a graph that has lost no vertex. A host's first mention counts.
void rank_in_order(Graph& graph, const std::vector<Vertex>& hosts);

/// The same network with its endpoints first in its nodes and its links, in the order of their ranks, so that a file of
/// it keeps that order.
[[nodiscard]] Graph numbered_by_rank(const Graph& graph);

}  // namespace tailbound::graphs
