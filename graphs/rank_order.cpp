#include "graphs/rank_order.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>

#include "support/base/strings.hpp"

namespace tailbound::graphs {

std::vector<Vertex> endpoints_in_rank_order(const Graph& graph) {
  std::vector<Vertex> endpoints;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (graph.roles[vertex] == Role::endpoint) endpoints.push_back(vertex);
  }
  if (!graph.rank_keys.empty())
    std::ranges::sort(endpoints, {}, [&](Vertex vertex) { return graph.rank_keys[graph.original(vertex)]; });
  return endpoints;
}

void sort_by_labels(const Graph& graph, std::span<Vertex> hosts) {
  std::vector<std::tuple<std::string, std::string, std::string, std::string, Vertex>> keyed;
  for (const Vertex vertex : hosts) {
    const auto [label, host] = graph.aliases(vertex);
    const std::string name = graph.name(vertex);
    // A GUID is hexadecimal, so its digits are not numbers of their own.
    const bool is_named = label.empty() && !name.starts_with("H-");
    keyed.emplace_back(natural_key(is_named ? name : host), host, natural_key(label), name, vertex);
  }
  std::ranges::sort(keyed);
  std::ranges::transform(keyed, hosts.begin(), [](const auto& keys) { return std::get<Vertex>(keys); });
}

void rank_in_order(Graph& graph, const std::vector<Vertex>& hosts) {
  graph.rank_keys.assign(graph.vertices(), no_vertex);
  for (Vertex rank = 0; rank < hosts.size(); ++rank)
    graph.rank_keys[hosts[rank]] = std::min(graph.rank_keys[hosts[rank]], rank);
}

Graph numbered_by_rank(const Graph& graph) {
  std::vector<Vertex> order = endpoints_in_rank_order(graph);
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (graph.roles[vertex] != Role::endpoint) order.push_back(vertex);
  }
  Graph sorted = graph;
  sorted.originals.resize(order.size());
  std::vector<Vertex> renumbered(order.size());
  for (Vertex vertex = 0; vertex < order.size(); ++vertex) {
    renumbered[order[vertex]] = vertex;
    sorted.roles[vertex] = graph.roles[order[vertex]];
    sorted.originals[vertex] = graph.original(order[vertex]);
  }
  std::vector<std::size_t> links(graph.links.size());
  std::iota(links.begin(), links.end(), 0);
  std::ranges::stable_sort(
      links, {}, [&](std::size_t i) { return std::min(renumbered[graph.links[i].a], renumbered[graph.links[i].b]); });
  for (std::size_t place = 0; place < links.size(); ++place) {
    const Link& link = graph.links[links[place]];
    sorted.links[place] = {renumbered[link.a], renumbered[link.b], link.capacity};
    if (!graph.ports.empty()) sorted.ports[place] = graph.ports[links[place]];
    if (!graph.latencies_s.empty()) sorted.latencies_s[place] = graph.latencies_s[links[place]];
  }
  return sorted;
}

}  // namespace tailbound::graphs
