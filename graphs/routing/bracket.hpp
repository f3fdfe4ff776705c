#pragma once

#include <limits>
#include <optional>
#include <string>
#include <vector>

#include "graphs/weighted_graph.hpp"
#include "kernels/engine.hpp"

namespace tailbound::graphs {

struct BracketGoal {
  double gap = 0.01;
  double known_bound = 0;  ///< proved already, by a cut or by distances
  double max_time_s = std::numeric_limits<double>::infinity();
};

/// Both ends have been verified apart from the solver.
struct Bracket {
  std::optional<double> bound;  ///< from link lengths, if that beats the known one
  std::vector<double> load;     ///< of each arc, under the routing found; empty if time ran out before there was one
};

/// Refuses a bracket that would not fit in memory.
void check_bracket_size(const WeightedGraph& collapsed, const std::string& name);

/// Drives a routing of all-to-all and a lower bound together. The endpoints must all reach each other.
[[nodiscard]] Bracket close_bracket(const WeightedGraph& collapsed, const BracketGoal& goal, kernels::Engine& engine,
                                    const std::string& name);

}  // namespace tailbound::graphs
