#pragma once

#include "graphs/weighted_graph.hpp"

namespace tailbound::graphs {

/// A built graph in the forms that the bounds use.
struct Network {
  Graph cables;
  Collapsed collapsed;

  explicit Network(Graph graph) : cables(std::move(graph)), collapsed(collapse_twins(weigh(cables))) {}
};

}  // namespace tailbound::graphs
