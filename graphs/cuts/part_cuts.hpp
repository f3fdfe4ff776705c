#pragma once

#include <vector>

#include "graphs/cuts/cut.hpp"

namespace tailbound::graphs {

/// Offers the small cuts, each around one part of the network: the pods or groups that are left when its upper tiers
/// are taken out, a dragonfly's groups, and METIS's parts.
void offer_part_cuts(const BuiltNetwork& network, const WeightedGraph& full, BestCut& best);

/// For each vertex its hops from the nearest host, or `Search::unreached`.
[[nodiscard]] std::vector<std::uint32_t> tiers_of(const Graph& cables, const WeightedGraph& full);

}  // namespace tailbound::graphs
