#pragma once

#include <vector>

#include "graphs/built_network.hpp"
#include "graphs/topology.hpp"

namespace tailbound::graphs {

/// A routing of a network that has lost links alone, and had a formula for its loads: the same one, with each lost
/// link's traffic sent round it. It gives the messages on each arc of the collapsed graph, or nothing if that would
/// take more than a few seconds. The endpoints must all reach each other.
[[nodiscard]] std::vector<double> route_by_detours(const BuiltNetwork& network, const Topology& undamaged);

}  // namespace tailbound::graphs
