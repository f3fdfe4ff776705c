#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graphs/facts.hpp"
#include "graphs/graph.hpp"
#include "kernels/philox.hpp"

namespace tailbound::graphs {

/// What is known of an undamaged network without building it. All its links have capacity 1.
struct Formulas {
  Census census;
  Distances distances;
  CutFacts cuts;
  /// `Distances::pairs`; null where only the sweep has them.
  std::function<std::vector<Integer>()> pairs;
};

/// A network that has been named or read, and checked, but perhaps not built.
struct Topology {
  std::string name;
  Row columns;  ///< the settings of its spec
  double vertices = 0;
  double links = 0;
  /// A random family draws at the moment given.
  std::function<Graph(kernels::Moment)> build;
  std::optional<Formulas> formulas;
};

/// One for each combination of the values in a spec, or the one in a file.
[[nodiscard]] std::vector<Topology> read_topologies(const std::string& text, std::vector<std::string>& warnings);

}  // namespace tailbound::graphs
