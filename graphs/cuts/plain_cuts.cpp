#include "graphs/cuts/plain_cuts.hpp"

#include <algorithm>
#include <numeric>

#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

void offer_piece(const WeightedGraph& full, BestCut& best) {
  Search search;
  search.restart(full, full.sources().front());
  Sides sides(full.vertices());
  for (const Vertex vertex : search.order) sides[vertex] = 1;
  best.offer(sides, unreachable_in_words);
}

void offer_endpoint(const Graph& cables, const WeightedGraph& full, BestCut& best) {
  const Vertex weakest =
      std::ranges::min(full.sources(), {}, [&](Vertex vertex) { return full.capacity_around(vertex); });
  Sides sides(full.vertices());
  sides[weakest] = 1;
  best.offer(sides, text_of("the links of the endpoint {}", cables.described(weakest)));
}

/// Puts a switch and its neighbouring hosts on one side, or takes them off it, and returns them.
std::vector<Vertex> mark_with_hosts(const WeightedGraph& graph, Vertex hub, const Sides& is_switch, Sides& sides,
                                    std::uint8_t side) {
  std::vector<Vertex> members{hub};
  for (std::uint32_t arc = graph.offsets[hub]; arc < graph.offsets[hub + 1]; ++arc) {
    if (is_switch[graph.heads[arc]] == 0) members.push_back(graph.heads[arc]);
  }
  for (const Vertex member : members) sides[member] = side;
  return members;
}

void offer_switch(const BuiltNetwork& network, BestCut& best) {
  const WeightedGraph& graph = network.collapsed.graph;
  const std::vector<Vertex>& vertex_of = network.collapsed.vertex_of;
  Sides is_switch(graph.vertices());
  for (Vertex vertex = 0; vertex < vertex_of.size(); ++vertex) {
    is_switch[vertex_of[vertex]] = static_cast<std::uint8_t>(network.cables.roles[vertex] == Role::network_switch);
  }
  const std::int64_t endpoints = graph.endpoints();
  Sides sides(graph.vertices());
  Vertex hub = no_vertex;
  CutSize worst;
  for (Vertex vertex = 0; vertex < vertex_of.size(); ++vertex) {
    if (is_switch[vertex_of[vertex]] == 0) continue;
    CutSize cut;
    for (const Vertex member : mark_with_hosts(graph, vertex_of[vertex], is_switch, sides, 1)) {
      cut.inside += graph.weights[member];
      for (std::uint32_t arc = graph.offsets[member]; arc < graph.offsets[member + 1]; ++arc) {
        if (sides[graph.heads[arc]] == 0) cut.capacity += graph.capacities[arc];
      }
    }
    mark_with_hosts(graph, vertex_of[vertex], is_switch, sides, 0);
    if (cut_bound(cut, endpoints) <= cut_bound(worst, endpoints)) continue;
    worst = cut;
    hub = vertex;
  }
  if (hub == no_vertex) return;
  mark_with_hosts(graph, vertex_of[hub], is_switch, sides, 1);
  best.offer(expand(network.collapsed, sides),
             text_of("the switch {}, with {} on uplinks of capacity {:.6g}", network.cables.described(hub),
                     counted(static_cast<double>(worst.inside), "endpoint"), worst.capacity));
}

/// Tarjan's bridges: in a depth-first search, nothing below a bridge has an arc to anything above it.
void offer_bridge(const Graph& cables, const WeightedGraph& full, BestCut& best) {
  struct Visit {
    Vertex vertex;
    std::uint32_t arc;
    std::uint32_t highest;  // the earliest entry that its subtree has an arc to
    std::int64_t weight;
  };
  const std::int64_t endpoints = full.endpoints();
  std::vector<std::uint32_t> entry(full.vertices(), no_vertex);
  std::uint32_t clock = 0;
  std::vector<Visit> path;
  const auto enter = [&](Vertex vertex) {
    path.push_back({vertex, full.offsets[vertex], clock, full.weights[vertex]});
    entry[vertex] = clock++;
  };
  Link bridge;
  std::uint32_t bridge_exit = 0;
  double bound = 0;
  for (enter(full.sources().front()); path.size() > 1 || path.back().arc < full.offsets[path.back().vertex + 1];) {
    const Visit last = path.back();
    const Vertex parent = path.size() > 1 ? path[path.size() - 2].vertex : no_vertex;
    if (last.arc < full.offsets[last.vertex + 1]) {
      const Vertex head = full.heads[path.back().arc++];
      if (head != parent) path.back().highest = std::min(last.highest, entry[head]);
      if (entry[head] == no_vertex) enter(head);
      continue;
    }
    path.pop_back();
    path.back().highest = std::min(path.back().highest, last.highest);
    path.back().weight += last.weight;
    const double crossing = cut_bound({last.weight, full.capacities[path.back().arc - 1]}, endpoints);
    if (last.highest <= entry[parent] || crossing <= bound) continue;
    bound = crossing;
    bridge = {parent, last.vertex};
    bridge_exit = clock;
  }
  if (bound == 0) return;
  Sides sides(full.vertices());
  std::ranges::transform(entry, sides.begin(),
                         [&](std::uint32_t at) { return at >= entry[bridge.b] && at < bridge_exit; });
  best.offer(sides, bridge_in_words(cables.described(bridge.a), cables.described(bridge.b)));
}

}  // namespace

std::vector<Sides> half_layers(const Graph& graph) {
  std::vector<Sides> cuts;
  Vertex stride = std::accumulate(graph.grid.begin(), graph.grid.end(), Vertex{1}, std::multiplies());
  for (const Vertex side : graph.grid) {
    check_cancelled();
    stride /= side;
    const Vertex half = side / 2;
    const auto layer = [&](Vertex vertex) { return graph.grid_position(vertex) / stride % side; };
    // The changes in a cut's size as its first layer moves round, so that all the positions cost one pass.
    std::vector<CutSize> changes(side + 1);
    const auto add = [&](Vertex first, Vertex count, CutSize amount) {
      for (const auto& [at, sign] : {std::pair{first, 1},
                                     {std::min(first + count, side), -1},
                                     {0, 1},
                                     {std::max(first + count, side) - side, -1}}) {
        changes[at] = {changes[at].inside + sign * amount.inside, changes[at].capacity + sign * amount.capacity};
      }
    };
    for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
      if (graph.roles[vertex] == Role::endpoint) add((layer(vertex) + 1 + side - half) % side, half, {1, 0});
    }
    for (const Link& link : graph.links) {
      Vertex from = layer(link.a);
      Vertex apart = (layer(link.b) + side - from) % side;
      if (apart > half) {
        from = layer(link.b);
        apart = side - apart;
      }
      for (const Vertex lead : {Vertex{0}, side - half}) add((from + 1 + lead) % side, apart, {0, link.capacity});
    }
    const std::int64_t endpoints = graph.count(Role::endpoint);
    CutSize cut;
    std::pair<double, Vertex> best{0, 0};
    for (Vertex first = 0; first < side; ++first) {
      cut = {cut.inside + changes[first].inside, cut.capacity + changes[first].capacity};
      if (cut_bound(cut, endpoints) > best.first) best = {cut_bound(cut, endpoints), first};
    }
    Sides& sides = cuts.emplace_back(graph.vertices());
    for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
      sides[vertex] = static_cast<std::uint8_t>((layer(vertex) + side - best.second) % side < half);
    }
  }
  return cuts;
}

void offer_plain_cuts(const BuiltNetwork& network, const WeightedGraph& full, BestCut& best) {
  offer_piece(full, best);
  offer_endpoint(network.cables, full, best);
  offer_switch(network, best);
  const std::vector<Sides> layers = half_layers(network.cables);
  for (std::size_t i = 0; i < layers.size(); ++i) best.offer(layers[i], layers_in_words(network.cables.grid[i]));
  offer_bridge(network.cables, full, best);
}

}  // namespace tailbound::graphs
