#pragma once

#include <cstdint>
#include <vector>

#include "graphs/families/product.hpp"

namespace tailbound::graphs {

/// A link of a product that is not built.
struct ProductLink {
  std::uint64_t a, b;  ///< its nodes
  std::size_t side;
  std::uint64_t from, to;  ///< their places along that side
};

/// Finds a link from its number, in a product of at most 2^62 links.
class ProductLinks {
 public:
  explicit ProductLinks(const Product& product);

  [[nodiscard]] std::uint64_t count() const { return links_from_.front(); }
  /// From one place of a side to the next, in the numbers of the nodes.
  [[nodiscard]] std::uint64_t stride(std::size_t side) const { return nodes_from_[side + 1]; }
  [[nodiscard]] ProductLink at(std::uint64_t number) const;

 private:
  const std::vector<Side>& sides_;
  // Of the product of the sides from each on.
  std::vector<std::uint64_t> nodes_from_, links_from_;
};

}  // namespace tailbound::graphs
