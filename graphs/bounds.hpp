#pragma once

// The bounds on an all-to-all scatter, in message times. See docs/methods/bounds.md.

#include <string>

#include "graphs/cuts/cut.hpp"
#include "graphs/facts.hpp"
#include "kernels/engine.hpp"

namespace tailbound::graphs {

/// What searching a built network finds.
struct Searched {
  CutFacts cuts;
  Sides cut;                 ///< the one that gives `cuts.cut_bound`
  std::vector<double> load;  ///< of each arc of the collapsed graph, under the routing that gives `cuts.achievable`
};

[[nodiscard]] Searched search_network(const Network& network, kernels::Engine& engine);

struct Bounds {
  double network = 0;
  double bisection = 0;
  double cut = 0;
  double lower = 0;
  std::string binding;  ///< the first of them that reaches `lower`
  std::string limit;    ///< the same in words
};

[[nodiscard]] Bounds all_to_all_bounds(const Census& census, const Distances& distances, double total_capacity,
                                       const CutFacts& cuts);

}  // namespace tailbound::graphs
