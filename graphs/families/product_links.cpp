#include "graphs/families/product_links.hpp"

#include <array>

namespace tailbound::graphs {
namespace {

/// The links along a side that start at its first `places`.
std::uint64_t links_started(const Side& side, std::uint64_t places) {
  if (side.factor() == Factor::complete) return places * side.length - places * (places + 1) / 2;
  return side.factor() == Factor::ring ? places : std::min(places, side.length - 1);
}

}  // namespace

ProductLinks::ProductLinks(const Product& product)
    : sides_(product.sides), nodes_from_(sides_.size() + 1, 1), links_from_(sides_.size() + 1) {
  for (std::size_t i = sides_.size(); i-- > 0;) {
    nodes_from_[i] = sides_[i].length * stride(i);
    links_from_[i] = sides_[i].length * links_from_[i + 1] + links_started(sides_[i], sides_[i].length) * stride(i);
  }
}

ProductLink ProductLinks::at(std::uint64_t number) const {
  std::array<std::uint64_t, 64> places{};
  const auto started_at = [&](std::size_t i) {
    return links_started(sides_[i], places[i] + 1) - links_started(sides_[i], places[i]);
  };
  std::uint64_t node = 0;
  std::uint64_t started = 0;  // by each node, along the sides whose places are known
  for (std::size_t i = 0; i < sides_.size(); ++i) {
    const auto before = [&](std::uint64_t place) {
      return place * (started * stride(i) + links_from_[i + 1]) + links_started(sides_[i], place) * stride(i);
    };
    for (std::uint64_t end = sides_[i].length; end - places[i] > 1;) {
      const std::uint64_t middle = (places[i] + end) / 2;
      (before(middle) <= number ? places[i] : end) = middle;
    }
    number -= before(places[i]);
    started += started_at(i);
    node += places[i] * stride(i);
  }
  std::size_t side = 0;
  for (; number >= started_at(side); ++side) number -= started_at(side);
  const std::uint64_t to = (places[side] + 1 + number) % sides_[side].length;
  return {.a = node, .b = node + (to - places[side]) * stride(side), .side = side, .from = places[side], .to = to};
}

}  // namespace tailbound::graphs
