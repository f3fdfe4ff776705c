#pragma once

// What is known of a network, whether a formula or a search found it.

#include <optional>
#include <string>
#include <vector>

#include "tailbound/table.hpp"

namespace tailbound::graphs {

struct Census {
  Integer vertices;
  Integer endpoints;
  Integer switches;
  Integer links;
  Integer components = 1;
};

/// Over ordered pairs of endpoints that can reach each other.
struct Distances {
  Integer sum;
  Integer diameter;
  Integer unreachable_pairs;
  std::vector<Integer> pairs;  ///< entry d - 1 counts the pairs d hops apart; a formula gives them only if asked
};

/// Capacities, and times in message times. A width from a formula is an exact integer.
struct CutFacts {
  Cell bisection_lo = 0.0;
  Cell bisection_hi = 0.0;
  double cut_bound = 0;
  std::string cut;  ///< the one that gives `cut_bound`, in words
  std::optional<double> achievable;
  std::optional<double> flow_bound;  ///< from the solver's link lengths
};

}  // namespace tailbound::graphs
