#pragma once

// Files that list a cable once in each direction.

#include <cstddef>
#include <vector>

#include "graphs/graph.hpp"

namespace tailbound::graphs {

struct Pairing {
  std::size_t pairs = 0;
  std::size_t unequal = 0;  ///< in their capacities
};

/// Makes each two links that run in opposite directions one, which has the smaller capacity.
Pairing pair_opposite_links(Graph& graph);

/// Whether every link stands exactly once in each direction, with one capacity.
[[nodiscard]] bool lists_both_directions(const std::vector<Link>& links);

}  // namespace tailbound::graphs
