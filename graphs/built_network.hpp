#pragma once

#include "graphs/weighted_graph.hpp"

namespace tailbound::graphs {

/// A built graph in the forms that the bounds use.
struct BuiltNetwork {
  Graph cables;
  Collapsed collapsed;

  explicit BuiltNetwork(Graph graph, int threads = 1)
      : cables(std::move(graph)), collapsed(merge_equivalent_endpoints(to_csr(cables, threads), threads)) {}
};

}  // namespace tailbound::graphs
