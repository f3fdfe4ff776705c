#include "graphs/weighted_graph.hpp"

#include <algorithm>
#include <bit>
#include <numeric>
#include <utility>

namespace tailbound::graphs {
namespace {

/// Adds up the arcs to the same head, which must stand together.
void merge_parallel_arcs(WeightedGraph& graph) {
  std::uint32_t kept = 0;
  std::uint32_t arc = 0;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    const std::uint32_t first = kept;
    for (; arc < graph.offsets[vertex + 1]; ++arc) {
      if (kept > first && graph.heads[kept - 1] == graph.heads[arc]) {
        graph.capacities[kept - 1] += graph.capacities[arc];
      } else {
        graph.heads[kept] = graph.heads[arc];
        graph.capacities[kept++] = graph.capacities[arc];
      }
    }
    graph.offsets[vertex + 1] = kept;
  }
  graph.heads.resize(kept);
  graph.capacities.resize(kept);
}

bool same_arcs(const WeightedGraph& graph, Vertex a, Vertex b) {
  const auto same = [&](const auto& values) {
    const auto* first = values.data();
    return std::equal(first + graph.offsets[a], first + graph.offsets[a + 1], first + graph.offsets[b],
                      first + graph.offsets[b + 1]);
  };
  return same(graph.heads) && same(graph.capacities);
}

/// For each vertex the first of its twins, which may be itself.
std::vector<Vertex> first_twins(const WeightedGraph& graph) {
  std::vector<Vertex> first(graph.vertices());
  std::iota(first.begin(), first.end(), 0);
  std::vector<Vertex> table(std::bit_ceil(std::size_t{2} * graph.vertices()), no_vertex);
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (graph.weights[vertex] == 0 || graph.offsets[vertex] == graph.offsets[vertex + 1]) continue;
    std::uint64_t hash = 0;
    for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      hash = (std::rotl(hash, 29) + graph.heads[arc] +
              std::rotl(std::bit_cast<std::uint64_t>(graph.capacities[arc]), 32)) *
             0x9e3779b97f4a7c15;
    }
    std::size_t slot = (hash >> 32) & (table.size() - 1);
    while (table[slot] != no_vertex && !same_arcs(graph, table[slot], vertex)) slot = (slot + 1) & (table.size() - 1);
    if (table[slot] == no_vertex) table[slot] = vertex;
    first[vertex] = table[slot];
  }
  return first;
}

}  // namespace

std::int64_t WeightedGraph::endpoints() const {
  return std::accumulate(weights.begin(), weights.end(), std::int64_t{0});
}

std::vector<Vertex> WeightedGraph::sources() const {
  std::vector<Vertex> found;
  for (Vertex vertex = 0; vertex < vertices(); ++vertex) {
    if (weights[vertex] > 0) found.push_back(vertex);
  }
  return found;
}

double WeightedGraph::capacity_around(Vertex vertex) const {
  return std::accumulate(capacities.begin() + offsets[vertex], capacities.begin() + offsets[vertex + 1], 0.0);
}

std::uint32_t WeightedGraph::arc(Vertex tail, Vertex head) const {
  return std::lower_bound(heads.begin() + offsets[tail], heads.begin() + offsets[tail + 1], head) - heads.begin();
}

WeightedGraph weigh(const Graph& graph) {
  WeightedGraph result{.offsets = std::vector<std::uint32_t>(graph.vertices() + 1)};
  for (const Role role : graph.roles) result.weights.push_back(role == Role::endpoint ? 1 : 0);
  for (const Link& link : graph.links) {
    ++result.offsets[link.a + 1];
    ++result.offsets[link.b + 1];
  }
  std::partial_sum(result.offsets.begin(), result.offsets.end(), result.offsets.begin());

  // Dealing the cables out by one end, and then in that order by the other, sorts every row.
  std::vector<std::uint32_t> next = result.offsets;
  std::vector<std::uint32_t> cables(result.arcs());
  for (std::uint32_t i = 0; i < graph.links.size(); ++i)
    cables[next[graph.links[i].a]++] = cables[next[graph.links[i].b]++] = i;
  next = result.offsets;
  result.heads.resize(result.arcs());
  result.capacities.resize(result.arcs());
  for (Vertex head = 0; head < graph.vertices(); ++head) {
    for (std::uint32_t i = result.offsets[head]; i < result.offsets[head + 1]; ++i) {
      const Link& link = graph.links[cables[i]];
      const std::uint32_t arc = next[link.a ^ link.b ^ head]++;
      result.heads[arc] = head;
      result.capacities[arc] = link.capacity;
    }
  }
  merge_parallel_arcs(result);
  return result;
}

Collapsed collapse_twins(WeightedGraph whole) {
  const std::vector<Vertex> first = first_twins(whole);
  Collapsed result{.vertex_of = first};
  std::vector<std::uint32_t> members;
  for (Vertex vertex = 0; vertex < whole.vertices(); ++vertex) {
    if (first[vertex] == vertex) members.push_back(0);
    result.vertex_of[vertex] = first[vertex] == vertex ? members.size() - 1 : result.vertex_of[first[vertex]];
    ++members[result.vertex_of[vertex]];
  }
  if (members.size() == whole.vertices()) return {std::move(whole), first};

  WeightedGraph& graph = result.graph;
  for (Vertex vertex = 0; vertex < whole.vertices(); ++vertex) {
    if (first[vertex] != vertex) continue;
    const double twins = members[result.vertex_of[vertex]];
    for (std::uint32_t arc = whole.offsets[vertex]; arc < whole.offsets[vertex + 1]; ++arc) {
      if (first[whole.heads[arc]] != whole.heads[arc]) continue;
      graph.heads.push_back(result.vertex_of[whole.heads[arc]]);
      graph.capacities.push_back(whole.capacities[arc] * (twins * members[graph.heads.back()]));
    }
    graph.offsets.push_back(graph.heads.size());
    graph.weights.push_back(whole.weights[vertex] * members[result.vertex_of[vertex]]);
  }
  return result;
}

void Search::extend(const WeightedGraph& graph, Vertex root) {
  hops.resize(graph.vertices(), unreached);
  hops[root] = 0;
  order.push_back(root);
  for (std::size_t i = order.size() - 1; i < order.size() && order.size() < graph.vertices(); ++i) {
    const Vertex vertex = order[i];
    for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      if (hops[graph.heads[arc]] != unreached) continue;
      hops[graph.heads[arc]] = hops[vertex] + 1;
      order.push_back(graph.heads[arc]);
    }
  }
}

void Search::restart(const WeightedGraph& graph, Vertex root) {
  for (const Vertex vertex : order) hops[vertex] = unreached;
  order.clear();
  extend(graph, root);
}

Search search_all(const WeightedGraph& graph) {
  Search search{.hops = std::vector(graph.vertices(), Search::unreached)};
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (search.hops[vertex] == Search::unreached) search.extend(graph, vertex);
  }
  return search;
}

Vertex count_components(const WeightedGraph& graph) { return std::ranges::count(search_all(graph).hops, 0); }

bool is_forest(const WeightedGraph& graph) {
  return graph.arcs() / 2 < graph.vertices() && graph.arcs() / 2 + count_components(graph) == graph.vertices();
}

}  // namespace tailbound::graphs
