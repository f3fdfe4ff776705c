#include "graphs/cuts/cut.hpp"

#include <algorithm>

#include "support/base/format.hpp"

namespace tailbound::graphs {

double cut_bound(CutSize cut, std::int64_t endpoints) {
  const double pairs = static_cast<double>(cut.inside) * static_cast<double>(endpoints - cut.inside);
  return pairs == 0 ? 0 : pairs / cut.capacity;
}

CutSize recount(const WeightedGraph& graph, const Sides& sides) {
  CutSize cut;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (sides[vertex] == 0) continue;
    cut.inside += graph.weights[vertex];
    for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      if (sides[graph.heads[arc]] == 0) cut.capacity += graph.capacities[arc];
    }
  }
  return cut;
}

Sides expand(const Collapsed& collapsed, const Sides& sides) {
  Sides full(collapsed.vertex_of.size());
  std::ranges::transform(collapsed.vertex_of, full.begin(), [&](Vertex vertex) { return sides[vertex]; });
  return full;
}

std::string layers_in_words(std::uint64_t side) { return text_of("the links across the middle of a side of {}", side); }

std::string bridge_in_words(const std::string& a, const std::string& b) {
  return text_of("the link between {} and {}", a, b);
}

void BestCut::offer(const Sides& sides, const std::string& words) {
  const CutSize cut = recount(full_, sides);
  const double bound = cut_bound(cut, endpoints_);
  // On a tie the earlier cut stays, since the simpler ones are tried first.
  if (bound <= bound_ * (1 + 1e-12)) return;
  bound_ = bound;
  sides_ = sides;
  words_ = words;
  if (!words.empty()) return;
  const std::int64_t fewer = std::min(cut.inside, endpoints_ - cut.inside);
  words_ = text_of("a cut of capacity {:.6g} between {} and the other {}", cut.capacity,
                   counted(static_cast<double>(fewer), "endpoint"), endpoints_ - fewer);
}

}  // namespace tailbound::graphs
