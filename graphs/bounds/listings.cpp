#include "graphs/bounds/listings.hpp"

#include "graphs/formats/graph_builder.hpp"

namespace tailbound::graphs {

std::vector<NodeSide> sides_by_name(const Graph& graph, const Sides& sides) {
  std::vector<NodeSide> nodes;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex)
    nodes.push_back({.node = graph.name(vertex), .role = name_of(graph.roles[vertex]), .side = sides[vertex]});
  return nodes;
}

std::vector<double> cable_loads(const BuiltNetwork& network, const std::vector<double>& arc_loads) {
  const auto& [graph, vertex_of] = network.collapsed;
  std::vector<double> loads;
  for (const Link& link : network.cables.links) {
    loads.push_back(std::max(arc_loads[graph.arc(vertex_of[link.a], vertex_of[link.b])],
                             arc_loads[graph.arc(vertex_of[link.b], vertex_of[link.a])]));
  }
  return loads;
}

std::vector<CableLength> proving_lengths(const BuiltNetwork& network, const std::string& binding, const Sides& cut,
                                         const Lengths& solved) {
  const auto& [graph, vertex_of] = network.collapsed;
  const Lengths by_arc = binding == "flow" ? solved : binding == "fabric" ? fabric_lengths(network) : Lengths();
  std::vector<CableLength> lengths;
  for (const auto& [a, b, capacity] : network.cables.links) {
    check_cancelled_at(lengths.size());
    double length = binding == "network" || cut[a] != cut[b] ? 1 : 0;
    if (!by_arc.empty()) length = by_arc[graph.arc(vertex_of[a], vertex_of[b])];
    lengths.push_back({network.cables.name(a), network.cables.name(b), length, capacity});
    lengths.push_back({network.cables.name(b), network.cables.name(a), length, capacity});
  }
  return lengths;
}

}  // namespace tailbound::graphs
