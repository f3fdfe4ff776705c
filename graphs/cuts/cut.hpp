#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "graphs/built_network.hpp"

namespace tailbound::graphs {

/// 1 for each vertex inside a cut, and 0 for the others.
using Sides = std::vector<std::uint8_t>;

struct CutSize {
  std::int64_t inside = 0;  ///< endpoints
  double capacity = 0;
};

/// Message times that all-to-all needs to cross a cut. Holds for any cut, even or not.
[[nodiscard]] double cut_bound(CutSize cut, std::int64_t endpoints);

[[nodiscard]] CutSize recount(const WeightedGraph& graph, const Sides& sides);

/// From the sides of the collapsed graph to those of the full one.
[[nodiscard]] Sides expand(const Collapsed& collapsed, const Sides& sides);

inline constexpr const char* unreachable_in_words = "some endpoints cannot reach each other";
[[nodiscard]] std::string layers_in_words(std::uint64_t side);
[[nodiscard]] std::string bridge_in_words(const std::string& a, const std::string& b);

/// Keeps the cut with the largest bound. Every cut that it keeps has been recounted on the full graph.
class BestCut {
 public:
  explicit BestCut(const WeightedGraph& full) : full_(full), endpoints_(full.endpoints()) {}

  /// Without `words`, the cut is described by its size.
  void offer(const Sides& sides, const std::string& words = "");

  [[nodiscard]] double bound() const { return bound_; }
  [[nodiscard]] const Sides& sides() const { return sides_; }
  [[nodiscard]] const std::string& words() const { return words_; }

 private:
  const WeightedGraph& full_;
  std::int64_t endpoints_;
  double bound_ = 0;
  Sides sides_ = Sides(full_.vertices());
  std::string words_;
};

}  // namespace tailbound::graphs
