#pragma once

// What stands behind a pair of bounds, node by node and cable by cable.

#include "graphs/bounds/bounds.hpp"

namespace tailbound::graphs {

[[nodiscard]] std::vector<NodeSide> sides_by_name(const Graph& graph, const Sides& sides);

/// Each cable's load: the worse of its two directions. `arc_loads` are those of the collapsed graph.
[[nodiscard]] std::vector<double> cable_loads(const BuiltNetwork& network, const std::vector<double>& arc_loads);

/// The lengths that prove the bound of that name. `solved` are the solver's.
[[nodiscard]] std::vector<CableLength> proving_lengths(const BuiltNetwork& network, const std::string& binding,
                                                       const Sides& cut, const Lengths& solved);

}  // namespace tailbound::graphs
