#pragma once

#include "graphs/weighted_graph.hpp"

namespace tailbound::graphs {

/// A built graph in the forms that the bounds use.
struct Network {
  Graph cables;
  Collapsed collapsed;

  explicit Network(Graph graph, int threads = 1)
      : cables(std::move(graph)), collapsed(collapse_twins(weigh(cables, threads), threads)) {}
};

}  // namespace tailbound::graphs
