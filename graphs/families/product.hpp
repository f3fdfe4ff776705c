#pragma once

// Cartesian products of paths, rings and complete graphs. See docs/methods/bounds.md for the formulas.

#include <cstdint>
#include <string>
#include <vector>

#include "graphs/topology.hpp"

namespace tailbound::graphs {

enum class Factor { path, ring, complete };

struct Side {
  Factor given = Factor::path;
  std::uint64_t length = 1;

  /// A ring of two is one link, as a path of two is.
  [[nodiscard]] Factor factor() const { return length <= 2 ? Factor::path : given; }
  /// The links of the node at one place along it.
  [[nodiscard]] std::uint64_t degree(std::uint64_t place) const {
    if (factor() == Factor::complete) return length - 1;
    return factor() == Factor::path && (place == 0 || place == length - 1) ? 1 : 2;
  }
};

/// Its nodes are numbered with the last side varying fastest. Each in turn has its links to later places, side by side;
/// a ring's last place has the link to its first.
struct Product {
  std::vector<Side> sides;

  [[nodiscard]] Integer vertices() const;
};

[[nodiscard]] Product product_of(Factor factor, const std::vector<std::uint64_t>& lengths);

[[nodiscard]] Topology product_topology(const std::string& name, Product product);

// In these, the product's sides must all be 2 or more.

[[nodiscard]] CutFacts product_cuts(const Product& product);

/// `Formulas::damaged_cuts`. `name` starts a refusal.
[[nodiscard]] CutFacts damaged_product_cuts(const Product& product, std::uint64_t failures,
                                            kernels::RandomStream stream, const std::string& name);

}  // namespace tailbound::graphs
