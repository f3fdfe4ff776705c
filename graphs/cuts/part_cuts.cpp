#include "graphs/cuts/part_cuts.hpp"

#include <algorithm>

#include "graphs/cuts/bisection.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

/// By vertex: a number below that of the vertices, or `no_vertex` for none.
using Parts = std::vector<Vertex>;

/// `kind` is what a part is called.
void offer_best_part(const Graph& cables, const WeightedGraph& full, const Parts& parts, const char* kind,
                     BestCut& best) {
  check_cancelled();
  std::vector<CutSize> cuts(full.vertices());
  for (Vertex vertex = 0; vertex < full.vertices(); ++vertex) {
    if (parts[vertex] == no_vertex) continue;
    CutSize& cut = cuts[parts[vertex]];
    cut.inside += full.weights[vertex];
    for (std::uint32_t arc = full.offsets[vertex]; arc < full.offsets[vertex + 1]; ++arc)
      cut.capacity += parts[full.heads[arc]] == parts[vertex] ? 0 : full.capacities[arc];
  }
  const std::int64_t endpoints = full.endpoints();
  const auto worst = std::ranges::max_element(cuts, {}, [&](CutSize cut) { return cut_bound(cut, endpoints); });
  if (cut_bound(*worst, endpoints) <= best.bound()) return;
  Sides sides(full.vertices());
  Vertex named = no_vertex;
  for (Vertex vertex = 0; vertex < full.vertices(); ++vertex) {
    if (parts[vertex] != worst - cuts.begin()) continue;
    sides[vertex] = 1;
    if (named == no_vertex || (!cables.is_fabric_switch(named) && cables.is_fabric_switch(vertex))) named = vertex;
  }
  best.offer(sides, text_of("the {} that holds {}, with {} on links of capacity {:.6g}", kind, cables.described(named),
                            counted(static_cast<double>(worst->inside), "endpoint"), worst->capacity));
}

/// What stays connected without the tiers above `top`, and without the links within that tier.
Parts parts_up_to(const WeightedGraph& full, const std::vector<std::uint32_t>& tiers, std::uint32_t top) {
  Parts parts(full.vertices(), no_vertex);
  std::vector<Vertex> waiting;
  for (const Vertex root : full.sources()) {
    if (parts[root] != no_vertex) continue;
    parts[root] = root;
    for (waiting = {root}; !waiting.empty();) {
      const Vertex vertex = waiting.back();
      waiting.pop_back();
      for (std::uint32_t arc = full.offsets[vertex]; arc < full.offsets[vertex + 1]; ++arc) {
        const Vertex head = full.heads[arc];
        if (parts[head] != no_vertex || tiers[head] > top || std::min(tiers[head], tiers[vertex]) == top) continue;
        parts[head] = root;
        waiting.push_back(head);
      }
    }
  }
  return parts;
}

}  // namespace

std::vector<std::uint32_t> tiers_of(const Graph& cables, const WeightedGraph& full) {
  std::vector<std::uint32_t> tiers(full.vertices(), Search::unreached);
  std::vector<Vertex> queue;
  for (Vertex vertex = 0; vertex < full.vertices(); ++vertex) {
    if (cables.roles[vertex] == Role::network_switch) continue;
    tiers[vertex] = 0;
    queue.push_back(vertex);
  }
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (std::uint32_t arc = full.offsets[queue[i]]; arc < full.offsets[queue[i] + 1]; ++arc) {
      if (tiers[full.heads[arc]] != Search::unreached) continue;
      tiers[full.heads[arc]] = tiers[queue[i]] + 1;
      queue.push_back(full.heads[arc]);
    }
  }
  return tiers;
}

void offer_part_cuts(const BuiltNetwork& network, const WeightedGraph& full, BestCut& best) {
  constexpr std::uint32_t most_tiers = 8;
  const Graph& cables = network.cables;
  const std::vector<std::uint32_t> tiers = tiers_of(cables, full);
  for (std::uint32_t top = 1; top <= most_tiers && std::ranges::count(tiers, top) > 0; ++top)
    offer_best_part(cables, full, parts_up_to(full, tiers, top), "pod or group", best);
  Parts parts(full.vertices());
  if (!cables.groups.empty()) {
    for (Vertex vertex = 0; vertex < full.vertices(); ++vertex)
      parts[vertex] = cables.groups[cables.original(vertex)] % full.vertices();
    offer_best_part(cables, full, parts, "group", best);
  }
  // As many as take about a second.
  const WeightedGraph& collapsed = network.collapsed.graph;
  double budget = 1.5e6 / (collapsed.arcs() + collapsed.vertices());
  for (const int count : {16, 4, 64, 8, 32, 3, 6}) {
    if (--budget < 0) break;
    const Parts merged = metis_parts(collapsed, count);
    std::ranges::transform(network.collapsed.vertex_of, parts.begin(), [&](Vertex vertex) { return merged[vertex]; });
    offer_best_part(cables, full, parts, "part", best);
  }
}

}  // namespace tailbound::graphs
