#pragma once

#include <optional>

#include "graphs/cuts/cut.hpp"

namespace tailbound::graphs {

struct Bisection {
  double capacity = 0;  ///< of a real cut that halves the endpoints
  bool proved = false;  ///< that none is smaller
};

/// The narrowest bisection that can be found. Offers every cut that it meets to `best`.
[[nodiscard]] Bisection bisect(const BuiltNetwork& network, const WeightedGraph& full, BestCut& best);

// The ways to find one.

/// Tries every cut of a graph of at most `most_enumerated` vertices.
inline constexpr Vertex most_enumerated = 22;
[[nodiscard]] double enumerate_cuts(const WeightedGraph& full, BestCut& best);

/// The exact width; nothing unless the graph is a forest of at most `most_tree_endpoints`.
inline constexpr std::int64_t most_tree_endpoints = 50'000;
[[nodiscard]] std::optional<double> forest_width(const WeightedGraph& full);

/// A cut that about halves the weight. Each `attempt` gives another.
[[nodiscard]] Sides metis_cut(const WeightedGraph& graph, int attempt);

/// For each vertex, which of that many parts of about the same weight it is in. It is one part if they would be tiny.
[[nodiscard]] std::vector<Vertex> metis_parts(const WeightedGraph& graph, int count);

/// Moves vertices until the endpoints are halved, and then while that makes the cut smaller. Weights are 0 or 1.
void balance_and_refine(const WeightedGraph& full, Sides& sides);

}  // namespace tailbound::graphs
