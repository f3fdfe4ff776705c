#pragma once

// The bounds on an all-to-all scatter, in message times. See docs/methods/bounds.md.

#include <optional>
#include <string>

#include "graphs/cuts/cut.hpp"
#include "graphs/routing/length_bound.hpp"
#include "graphs/topology.hpp"

namespace tailbound::graphs {

/// What searching a built network finds.
struct Searched {
  CutFacts cuts;
  Sides cut;                 ///< the one that gives `cuts.cut_bound`
  std::vector<double> load;  ///< of each arc of the collapsed graph, under the routing that gives `cuts.achievable`
};

/// The cuts, and the bound of the links between switches. `symmetry` is what is known of it already, if anything.
[[nodiscard]] Searched search_network(const BuiltNetwork& network, const std::optional<Symmetry>& symmetry,
                                      const Distances& distances, Context& context);

/// The bound of the links between switches, which have this capacity, where each host hangs on one switch.
[[nodiscard]] double fabric_bound_of_leaves(const Distances& distances, const Integer& endpoints, double capacity);

/// 1 on the links between switches, and 0 on the others.
[[nodiscard]] Lengths fabric_lengths(const BuiltNetwork& network);

/// Takes in a routing's loads, by arc of the collapsed graph, and says whether it is the best so far that has any.
bool take_routing(Searched& searched, const BuiltNetwork& network, std::vector<double> load);

/// The same for the busiest link of a network that is not built, and whose links have capacity 1.
void take_unbuilt_routing(CutFacts& cuts, const Census& census, double busiest);

struct Bounds {
  double network = 0;
  double bisection = 0;
  double cut = 0;
  double lower = 0;
  std::string binding;  ///< the first of network, bisection, cut, fabric and flow that reaches `lower`
  std::string limit;    ///< the same in words
  std::optional<double> achievable;
  std::optional<double> gap;
};

[[nodiscard]] Bounds all_to_all_bounds(const Census& census, const Distances& distances, double total_capacity,
                                       const CutFacts& cuts);

/// Of a connected network with a `Symmetry`: the bound of a cut that is quick to find, if an even split reaches it.
[[nodiscard]] std::optional<double> tight_symmetric_bound(const BuiltNetwork& network);

}  // namespace tailbound::graphs
