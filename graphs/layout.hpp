#pragma once

#include <vector>

#include "graphs/cuts/cut.hpp"
#include "tailbound/network.hpp"

namespace tailbound::graphs {

[[nodiscard]] bool is_drawable(const NetworkSummary& network);
/// Refuses one that is not.
void check_drawable(const NetworkSummary& network);

/// A grid is drawn as one, a fabric with switches above its leaves in tiers, and any other network on a circle. `loads`
/// is by cable. Either it or `cut` may be empty.
[[nodiscard]] NetworkPicture lay_out(const Graph& graph, const Sides& cut = {}, const std::vector<double>& loads = {});

}  // namespace tailbound::graphs
