#include "graphs/layout.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

#include "graphs/cuts/part_cuts.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

constexpr double most_drawn_switches = 2000;
constexpr double most_drawn_cables = 1e6;

/// A picture whose nodes have no places yet.
struct Sketch {
  NetworkPicture picture;
  std::vector<Vertex> vertices;   ///< of the first nodes; the others are the hosts of a switch
  std::vector<std::size_t> hubs;  ///< for each of those others, the node of that switch
};

Sketch sketch_of(const Graph& graph, const Sides& cut, const std::vector<double>& loads) {
  std::vector<Vertex> hub(graph.vertices(), no_vertex);
  for (const Link& link : graph.links) {
    for (const auto& [host, other] : {std::pair(link.a, link.b), std::pair(link.b, link.a)}) {
      if (graph.roles[host] != Role::network_switch && graph.is_fabric_switch(other))
        hub[host] = std::min(hub[host], other);
    }
  }
  Sketch sketch;
  std::vector<NetworkPicture::Node>& nodes = sketch.picture.nodes;
  std::vector<std::size_t> node_of(graph.vertices());
  const auto side_of = [&](Vertex vertex) { return cut.empty() ? 0 : cut[vertex]; };
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (hub[vertex] != no_vertex || graph.is_nvswitch(vertex)) continue;
    node_of[vertex] = nodes.size();
    sketch.vertices.push_back(vertex);
    nodes.push_back({.name = graph.label(vertex).empty() ? graph.name(vertex) : graph.label(vertex),
                     .is_switch = graph.roles[vertex] == Role::network_switch,
                     .side = side_of(vertex)});
  }
  std::map<Vertex, std::size_t> hosts_of;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (hub[vertex] == no_vertex) continue;
    const auto [hosts, is_new] = hosts_of.try_emplace(hub[vertex], nodes.size());
    node_of[vertex] = hosts->second;
    if (!is_new) continue;
    sketch.hubs.push_back(node_of[hub[vertex]]);
    nodes.push_back({.side = side_of(vertex)});
  }
  std::map<std::pair<std::size_t, std::size_t>, NetworkPicture::Link> links;
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    const Link& cable = graph.links[i];
    const auto [a, b] = std::minmax(node_of[cable.a], node_of[cable.b]);
    if (graph.is_nvlink(cable) || a == b) continue;
    NetworkPicture::Link& link = links[{a, b}];
    link = {a, b, std::max(link.load, loads.empty() ? 0 : loads[i]),
            link.in_cut || side_of(cable.a) != side_of(cable.b)};
  }
  for (const auto& [ends, link] : links) sketch.picture.links.push_back(link);
  return sketch;
}

/// The sides go across and up by turns, from the last, each as copies of all that came before.
void place_on_grid(const Graph& graph, Sketch& sketch) {
  std::vector<NetworkPicture::Node>& nodes = sketch.picture.nodes;
  for (std::size_t node = 0; node < sketch.vertices.size(); ++node) {
    Vertex position = graph.grid_position(sketch.vertices[node]);
    std::array<double, 2> pitches{1, 1};
    for (std::size_t i = 0; i < graph.grid.size(); ++i) {
      const Vertex side = graph.grid[graph.grid.size() - 1 - i];
      (i % 2 == 0 ? nodes[node].x : nodes[node].y) += pitches.at(i % 2) * (position % side);
      pitches.at(i % 2) *= side + 0.7;
      position /= side;
    }
  }
  for (std::size_t i = 0; i < sketch.hubs.size(); ++i) {
    nodes[sketch.vertices.size() + i].x = nodes[sketch.hubs[i]].x + 0.25;
    nodes[sketch.vertices.size() + i].y = nodes[sketch.hubs[i]].y + 0.25;
  }
}

/// Each tier is sorted by where its neighbours stand (Sugiyama and others, 1981), and spread evenly.
void place_in_tiers(const std::vector<std::uint32_t>& tiers, Sketch& sketch) {
  std::vector<NetworkPicture::Node>& nodes = sketch.picture.nodes;
  std::map<std::uint32_t, std::vector<std::size_t>> rows;
  for (std::size_t node = 0; node < sketch.vertices.size(); ++node) {
    const std::uint32_t tier = tiers[sketch.vertices[node]] == Search::unreached ? 1 : tiers[sketch.vertices[node]];
    rows[tier].push_back(node);
    nodes[node].y = tier;
  }
  const auto spread = [&](const std::vector<std::size_t>& row) {
    for (std::size_t i = 0; i < row.size(); ++i)
      nodes[row[i]].x = (static_cast<double>(i) + 0.5) / static_cast<double>(row.size());
  };
  for (const auto& [tier, row] : rows) spread(row);
  // The leaves follow the tier above them, and then each tier follows the one below. A failed link barely moves either.
  const auto sort_by = [&](std::uint32_t tier, std::uint32_t other) {
    std::vector<double> first(nodes.size(), 2);
    std::vector<double> last(nodes.size(), -1);
    for (const NetworkPicture::Link& link : sketch.picture.links) {
      for (const auto& [own, far] : {std::pair(link.a, link.b), std::pair(link.b, link.a)}) {
        if (nodes[far].y != other) continue;
        first[own] = std::min(first[own], nodes[far].x);
        last[own] = std::max(last[own], nodes[far].x);
      }
    }
    std::ranges::stable_sort(rows[tier], {}, [&](std::size_t node) { return first[node] + last[node]; });
    spread(rows[tier]);
  };
  sort_by(1, 2);
  for (std::uint32_t tier = 2; rows.contains(tier); ++tier) sort_by(tier, tier - 1);
  for (std::size_t i = 0; i < sketch.hubs.size(); ++i) {
    nodes[sketch.vertices.size() + i].x = nodes[sketch.hubs[i]].x;
    nodes[sketch.vertices.size() + i].y = 0.6;
  }
}

void place_on_circle(Sketch& sketch) {
  std::vector<NetworkPicture::Node>& nodes = sketch.picture.nodes;
  const std::size_t count = sketch.vertices.size();
  for (std::size_t node = 0; node < nodes.size(); ++node) {
    const double turn =
        static_cast<double>(node < count ? node : sketch.hubs[node - count]) / static_cast<double>(count);
    const double radius = node < count ? 1 : 1.08;
    nodes[node].x = radius * std::sin(2 * std::numbers::pi * turn);
    nodes[node].y = radius * std::cos(2 * std::numbers::pi * turn);
  }
}

double drawn_nodes(const NetworkSummary& network) {
  return (network.radix ? network.census.switches : network.census.vertices).to_double();
}

}  // namespace

bool is_drawable(const NetworkSummary& network) {
  return drawn_nodes(network) <= most_drawn_switches && network.census.links.to_double() <= most_drawn_cables;
}

void check_drawable(const NetworkSummary& network) {
  if (is_drawable(network)) return;
  refuse("{}: it has {} {} and {} cables, and a picture takes up to {} and {}", network.name,
         number_text(drawn_nodes(network)), network.radix ? "switches" : "nodes", network.census.links.str(),
         number_text(most_drawn_switches), number_text(most_drawn_cables));
}

NetworkPicture lay_out(const Graph& graph, const Sides& cut, const std::vector<double>& loads) {
  using enum NetworkPicture::Layout;
  Sketch sketch = sketch_of(graph, cut, loads);
  const std::vector<std::uint32_t> levels = tiers_of(graph, to_csr(graph));
  NetworkPicture::Layout& layout = sketch.picture.layout;
  layout = graph.grid.size() > 1 ? grid : std::ranges::count(levels, 2) > 0 ? tiers : circle;
  if (layout == grid) place_on_grid(graph, sketch);
  if (layout == tiers) place_in_tiers(levels, sketch);
  if (layout == circle) place_on_circle(sketch);
  return std::move(sketch.picture);
}

}  // namespace tailbound::graphs
