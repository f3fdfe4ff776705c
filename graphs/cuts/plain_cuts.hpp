#pragma once

#include <vector>

#include "graphs/cuts/cut.hpp"

namespace tailbound::graphs {

/// Offers the best of each plain kind of cut: a piece that is cut off, one endpoint, a switch with its own endpoints, a
/// link that is the only way across, and half the layers along a side of a grid.
void offer_plain_cuts(const BuiltNetwork& network, const WeightedGraph& full, BestCut& best);

/// For each side of the graph's grid, the cheapest way to take half its layers.
[[nodiscard]] std::vector<Sides> half_layers(const Graph& graph);

}  // namespace tailbound::graphs
