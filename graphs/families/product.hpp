#pragma once

// Cartesian products of paths, rings or complete graphs. See docs/methods/bounds.md for the formulas.

#include <cstdint>
#include <string>
#include <vector>

#include "graphs/topology.hpp"

namespace tailbound::graphs {

enum class Factor { path, ring, complete };

struct Product {
  Factor factor = Factor::path;
  std::vector<std::uint64_t> sides;

  [[nodiscard]] Integer vertices() const;
  /// A ring of two is one link, as a path of two is.
  [[nodiscard]] Factor factor_of(std::uint64_t side) const { return side <= 2 ? Factor::path : factor; }
};

[[nodiscard]] Topology product_topology(const std::string& name, Product product);

/// The product's sides must all be 2 or more.
[[nodiscard]] CutFacts product_cuts(const Product& product);

}  // namespace tailbound::graphs
