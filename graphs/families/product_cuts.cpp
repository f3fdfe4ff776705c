#include <algorithm>
#include <functional>

#include "graphs/cuts/cut.hpp"
#include "graphs/families/product.hpp"

namespace tailbound::graphs {
namespace {

/// The links that leave the first `count` nodes of one factor.
Integer links_out_of(Factor factor, const Integer& side, const Integer& count) {
  if (count == 0 || count == side) return 0;
  if (factor == Factor::complete) return count * (side - count);
  return factor == Factor::ring ? 2 : 1;
}

/// The links that leave the first half of the nodes in lexicographic order, the first side being the most significant.
Integer lexicographic_width(const Product& product, const std::vector<std::uint64_t>& sides) {
  Integer layer = product.vertices();
  Integer inside = layer / 2;
  Integer width = 0;
  for (const std::uint64_t side : sides) {
    layer = layer / side;
    const Integer whole_layers = inside / layer;
    inside = inside % layer;
    // A line along this side has one node more inside where it passes through the partial layer's inside.
    width += inside * links_out_of(product.factor_of(side), side, whole_layers + 1) +
             (layer - inside) * links_out_of(product.factor_of(side), side, whole_layers);
  }
  return width;
}

/// The width stops growing at the first even side, so only that side and the odd ones before it matter.
Integer best_lexicographic_width(const Product& product) {
  std::vector<std::uint64_t> sides = product.sides;
  std::ranges::sort(sides);
  if (product.factor == Factor::complete) return lexicographic_width(product, sides);
  std::ranges::reverse(sides);
  Integer best = lexicographic_width(product, sides);
  const auto odds =
      std::stable_partition(sides.begin(), sides.end(), [](std::uint64_t side) { return side % 2 == 1; }) -
      sides.begin();
  if (odds == std::ssize(sides)) return best;
  for (const auto even : {odds, std::ssize(sides) - 1}) {
    for (std::ptrdiff_t before = 0; before <= odds; ++before) {
      std::vector<std::uint64_t> order = sides;
      std::rotate(order.begin() + before, order.begin() + even, order.begin() + even + 1);
      best = std::min(best, lexicographic_width(product, order));
    }
  }
  return best;
}

}  // namespace

CutFacts product_cuts(const Product& product) {
  if (product.sides.empty()) return {.achievable = 0};
  const Integer vertices = product.vertices();
  // Routing along one side after another loads a link in the middle of a side with just what halving that side forces
  // across it. So the best of these cuts is the optimum.
  Integer pairs = 0;
  Integer links = 1;
  std::uint64_t binding_side = 0;
  for (const std::uint64_t side : product.sides) {
    const Integer crossing = vertices / side * (side / 2) * (side - side / 2);
    const Integer across = links_out_of(product.factor_of(side), side, side / 2);
    if (crossing * links <= pairs * across) continue;
    pairs = crossing;
    links = across;
    binding_side = side;
  }
  const double optimum = pairs.to_double() / links.to_double();

  const Integer width = best_lexicographic_width(product);
  const auto twos = std::ranges::count(product.sides, 2);
  const bool proved = product.factor != Factor::ring || twos == 0 || twos == std::ssize(product.sides);
  const Integer halves = (vertices / 2) * (vertices - vertices / 2);
  const Integer least_width = proved ? width : (halves * links + pairs - 1) / pairs;
  return {.bisection_lo = {least_width.to_double(), least_width},
          .bisection_hi = {width.to_double(), width},
          .cut_bound = optimum,
          .cut = layers_in_words(binding_side),
          .achievable = optimum};
}

}  // namespace tailbound::graphs
