#pragma once

// A routing as the tables of its nodes. The network must be `unmerged`.

#include <vector>

#include "graphs/built_network.hpp"
#include "tailbound/bounds.hpp"

namespace tailbound::graphs {

struct ListedRouting {
  std::vector<NextHop> hops;
  std::vector<double> load;  ///< by arc
};

/// Of `Bracket::destination_loads`, or of the even split if those are empty. Traffic that goes round in a cycle is
/// taken out, which only lowers the loads.
[[nodiscard]] ListedRouting list_routing(const BuiltNetwork& network,
                                         const std::vector<std::vector<double>>& destination_loads);

}  // namespace tailbound::graphs
