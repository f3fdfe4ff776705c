// Fabrics with hosts on leaves and spines above them.

#include <cmath>

#include "graphs/families/families.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

void link_all(Graph& graph, Vertex first_a, Vertex count_a, Vertex first_b, Vertex count_b) {
  for (Vertex a = first_a; a < first_a + count_a; ++a) {
    for (Vertex b = first_b; b < first_b + count_b; ++b) graph.links.push_back({a, b});
  }
}

}  // namespace

Topology fat_tree(const std::string& name, const Settings& settings) {
  const double k = settings["k"];
  if (std::fmod(k, 2) != 0) refuse("{}: k must be even, as half a switch's ports face each way", name);
  const double hosts = k * k * k / 4;
  const auto build = [k](kernels::RandomStream /*stream*/) {
    const auto half = static_cast<Vertex>(k / 2);
    const Vertex layer = 2 * half * half;
    Graph graph = unlinked_graph(0, 2 * layer + half * half);
    for (Vertex first = 0; first < layer; first += half) link_all(graph, first, half, layer + first, half);
    for (Vertex i = 0; i < layer; ++i) link_all(graph, layer + i, 1, 2 * layer + i % half * half, half);
    return with_hosts(graph, layer, half);
  };
  // It can route any permutation without a clash, and an even split loads no link more than a host's own.
  return {.name = name,
          .vertices = hosts + 5 * k * k / 4,
          .links = 3 * hosts,
          .build = build,
          .symmetry = Symmetry{.achievable = hosts - 1, .width = hosts / 2}};
}

Topology leaf_spine(const std::string& name, const Settings& settings) {
  const double leaves = settings["leaves"];
  const double spines = settings["spines"];
  const double hosts = settings["hosts"];
  const auto build = [=](kernels::RandomStream /*stream*/) {
    Graph graph = unlinked_graph(0, static_cast<Vertex>(leaves + spines));
    link_all(graph, 0, static_cast<Vertex>(leaves), static_cast<Vertex>(leaves), static_cast<Vertex>(spines));
    return with_hosts(graph, static_cast<Vertex>(leaves), static_cast<Vertex>(hosts));
  };
  return {.name = name,
          .vertices = leaves * (hosts + 1) + spines,
          .links = leaves * (hosts + spines),
          .build = build,
          .symmetry = Symmetry{}};
}

Topology rail_fabric(const std::string& name, const Settings& settings) {
  const double endpoints = settings["nodes"] * settings.find("gpus").value_or(8);
  const double leaves = std::ceil(settings["nodes"] / settings["leaf"]) * settings.find("gpus").value_or(8);
  const double nvlink = settings["nvlink"];
  const double node_switches = nvlink > 0 ? settings["nodes"] : 0;
  const auto build = [=](kernels::RandomStream /*stream*/) {
    const auto count = [](double value) { return static_cast<Vertex>(value); };
    const Vertex gpus = count(settings.find("gpus").value_or(8));
    const Vertex leaf_nodes = count(std::min(settings["leaf"], settings["nodes"]));
    const Vertex first_leaf = count(endpoints + node_switches);
    Graph graph = unlinked_graph(count(endpoints), count(node_switches + leaves + settings["spines"]));
    for (Vertex gpu = 0; gpu < count(endpoints); ++gpu) {
      graph.links.push_back({gpu, first_leaf + gpu / gpus / leaf_nodes * gpus + gpu % gpus});
      if (nvlink > 0) graph.links.push_back({gpu, count(endpoints) + gpu / gpus, nvlink});
    }
    link_all(graph, first_leaf, count(leaves), first_leaf + count(leaves), count(settings["spines"]));
    return graph;
  };
  return {.name = name,
          .vertices = endpoints + node_switches + leaves + settings["spines"],
          .links = endpoints * (nvlink > 0 ? 2 : 1) + leaves * settings["spines"],
          .build = build};
}

}  // namespace tailbound::graphs
