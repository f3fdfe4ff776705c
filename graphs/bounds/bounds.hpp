#pragma once

// The bounds on an all-to-all scatter, in message times. See docs/methods/bounds.md.

#include <optional>
#include <string>

#include "graphs/cuts/cut.hpp"
#include "graphs/routing/bracket.hpp"
#include "graphs/topology.hpp"

namespace tailbound::graphs {

/// What searching a built network finds.
struct Searched {
  CutFacts cuts;
  Sides cut;                 ///< the one that gives `cuts.cut_bound`
  std::vector<double> load;  ///< of each arc of the collapsed graph, under the routing that gives `cuts.achievable`
};

/// `symmetry` is what is known of it already, if anything. With `must_route`, it is routed however long that takes.
[[nodiscard]] Searched search_network(const BuiltNetwork& network, const std::optional<Symmetry>& symmetry,
                                      bool must_route, kernels::Engine& engine);

/// Takes in whichever ends of a bracket are better.
void tighten(Searched& searched, const BuiltNetwork& network, Bracket bracket);

struct Bounds {
  double network = 0;
  double bisection = 0;
  double cut = 0;
  double lower = 0;
  std::string binding;  ///< the first of network, bisection, cut and flow that reaches `lower`
  std::string limit;    ///< the same in words
  std::optional<double> achievable;
  std::optional<double> gap;
};

[[nodiscard]] Bounds all_to_all_bounds(const Census& census, const Distances& distances, double total_capacity,
                                       const CutFacts& cuts);

}  // namespace tailbound::graphs
