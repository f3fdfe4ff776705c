#pragma once

#include <numeric>

#include "graphs/weighted_graph.hpp"

namespace tailbound::graphs {

/// A built graph in the forms that the bounds use.
struct BuiltNetwork {
  Graph cables;
  Collapsed collapsed;

  explicit BuiltNetwork(Graph graph, int threads = 1)
      : cables(std::move(graph)), collapsed(merge_equivalent_endpoints(to_csr(cables, threads), threads)) {}

  /// The same network, in which every vertex stands for itself alone.
  [[nodiscard]] BuiltNetwork unmerged() const {
    BuiltNetwork plain = *this;
    plain.collapsed.graph = to_csr(cables);
    std::iota(plain.collapsed.vertex_of.begin(), plain.collapsed.vertex_of.end(), 0);
    return plain;
  }
};

}  // namespace tailbound::graphs
