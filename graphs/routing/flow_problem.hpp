#pragma once

// All-to-all as a concurrent flow. Demand is the same in both directions and links are full duplex, so a routing may be
// averaged with its own reverse: each link then has one length and one load. See docs/methods/bounds.md.

#include <cstdint>
#include <vector>

#include "graphs/weighted_graph.hpp"

namespace tailbound::graphs {

/// A collapsed graph whose endpoints all reach each other, with its links numbered.
struct FlowProblem {
  const WeightedGraph& graph;
  std::vector<Vertex> sources;
  std::vector<std::uint32_t> link_of;  ///< by arc
  std::vector<double> capacities;      ///< by link

  explicit FlowProblem(const WeightedGraph& collapsed);

  [[nodiscard]] std::size_t links() const { return capacities.size(); }
  /// The messages that the endpoints merged into a vertex send each other.
  [[nodiscard]] double internal_messages(Vertex vertex) const {
    return graph.weights[vertex] * (graph.weights[vertex] - 1.0);
  }
};

/// Where one source's messages go.
struct SourceFlow {
  /// By link: the messages from its lower vertex to its higher one, less those the other way.
  std::vector<double> net;
  /// By arc of the source: the messages between its merged endpoints that go out over that arc and come back.
  std::vector<double> bounced;
};

// The two ends of a bracket, worked out afresh and by other means than the solver's.

/// The lower bound that any link lengths prove.
[[nodiscard]] double bound_from_lengths(const FlowProblem& problem, const std::vector<double>& distance_sums,
                                        const std::vector<double>& lengths);
/// The lengths of the shortest paths of all one source's messages, added up.
[[nodiscard]] double plain_distance_sum(const FlowProblem& problem, Vertex source, const std::vector<double>& lengths);
/// Each link's load in message times. Throws `RunError` unless the flows deliver every message.
[[nodiscard]] std::vector<double> checked_loads(const FlowProblem& problem, const std::vector<SourceFlow>& flows);

}  // namespace tailbound::graphs
