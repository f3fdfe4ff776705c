// Fabrics with hosts on leaves and spines above them.

#include <cmath>

#include "graphs/families/families.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

struct ClosShape {
  Vertex pods, leaves, hosts, aggs, uplinks, planes, rails;
  double nvlink;
};

/// The endpoints, any NVSwitches, and then each plane's leaves, aggregation switches and cores.
Graph build_clos(const ClosShape& shape) {
  const Vertex leaves = shape.pods * shape.leaves;
  const Vertex aggs = shape.pods * shape.aggs;
  const Vertex cores = shape.aggs * shape.uplinks;
  const Vertex endpoints = leaves * shape.hosts;
  const Vertex nvswitches = shape.nvlink > 0 ? endpoints / shape.rails : 0;
  Graph graph = unlinked_graph(endpoints, nvswitches + shape.planes * (leaves + aggs + cores));
  if (shape.planes == 1 && shape.rails == 1 && nvswitches == 0)
    graph.tiers = {.hosts = shape.hosts, .leaves = shape.leaves, .aggs = shape.aggs, .pods = shape.pods};
  label_switches(graph, "nvswitch", nvswitches);
  for (Vertex gpu = 0; gpu < endpoints && nvswitches > 0; ++gpu)
    graph.links.push_back({gpu, endpoints + gpu / shape.rails, shape.nvlink});
  for (Vertex plane = 0; plane < shape.planes; ++plane) {
    const Vertex first_leaf = endpoints + nvswitches + plane * (leaves + aggs + cores);
    const Vertex first_agg = first_leaf + leaves;
    const std::string prefix = shape.planes > 1 ? text_of("plane{}-", plane) : "";
    label_switches(graph, prefix + "leaf", leaves);
    label_switches(graph, prefix + "agg", aggs);
    label_switches(graph, prefix + "core", cores);
    for (Vertex gpu = 0; gpu < endpoints; ++gpu)
      graph.links.push_back({gpu, first_leaf + gpu / shape.rails / shape.hosts * shape.rails + gpu % shape.rails});
    for (Vertex pod = 0; pod < shape.pods; ++pod)
      link_all(graph, first_leaf + pod * shape.leaves, shape.leaves, first_agg + pod * shape.aggs, shape.aggs);
    for (Vertex agg = 0; agg < aggs; ++agg)
      link_all(graph, first_agg + agg, 1, first_agg + aggs + agg % shape.aggs * shape.uplinks, shape.uplinks);
  }
  return graph;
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
    label_switches(graph, "leaf", layer);
    label_switches(graph, "agg", layer);
    label_switches(graph, "core", half * half);
    for (Vertex first = 0; first < layer; first += half) link_all(graph, first, half, layer + first, half);
    for (Vertex i = 0; i < layer; ++i) link_all(graph, layer + i, 1, 2 * layer + i % half * half, half);
    graph.tiers = {.hosts = half, .leaves = half, .aggs = half, .pods = 2 * half};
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
    label_switches(graph, "leaf", static_cast<Vertex>(leaves));
    label_switches(graph, "spine", static_cast<Vertex>(spines));
    link_all(graph, 0, static_cast<Vertex>(leaves), static_cast<Vertex>(leaves), static_cast<Vertex>(spines));
    graph.tiers = {.hosts = static_cast<Vertex>(hosts),
                   .leaves = static_cast<Vertex>(leaves),
                   .aggs = static_cast<Vertex>(spines),
                   .pods = 1};
    return with_hosts(graph, static_cast<Vertex>(leaves), static_cast<Vertex>(hosts));
  };
  return {.name = name,
          .vertices = leaves * (hosts + 1) + spines,
          .links = leaves * (hosts + spines),
          .build = build,
          .symmetry = Symmetry{}};
}

Topology pod_clos(const std::string& name, const Settings& settings) {
  const double planes = settings.find("planes").value_or(1);
  const double rails = settings.find("rails").value_or(1);
  const double nvlink = settings.find("nvlink").value_or(0);
  if (nvlink > 0 && !settings.find("rails")) refuse("{}: nvlink= needs rails=, the GPUs of a node", name);
  if (std::fmod(settings["leaves"], rails) != 0)
    refuse("{}: rails={} must divide the {} leaves of a pod", name, number_text(rails),
           number_text(settings["leaves"]));
  const double leaves = settings["pods"] * settings["leaves"];
  const double aggs = settings["pods"] * settings["aggs"];
  const double endpoints = leaves * settings["hosts"];
  const auto build = [=](kernels::RandomStream /*stream*/) {
    const auto count = [&](const char* key) { return static_cast<Vertex>(settings.find(key).value_or(1)); };
    return build_clos({.pods = count("pods"),
                       .leaves = count("leaves"),
                       .hosts = count("hosts"),
                       .aggs = count("aggs"),
                       .uplinks = count("uplinks"),
                       .planes = count("planes"),
                       .rails = count("rails"),
                       .nvlink = nvlink});
  };
  return {.name = name,
          .vertices = endpoints + (nvlink > 0 ? endpoints / rails : 0) +
                      planes * (leaves + aggs + settings["aggs"] * settings["uplinks"]),
          .links = (nvlink > 0 ? endpoints : 0) +
                   planes * (endpoints + leaves * settings["aggs"] + aggs * settings["uplinks"]),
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
    label_switches(graph, "nvswitch", count(node_switches));
    label_switches(graph, "leaf", count(leaves));
    label_switches(graph, "spine", count(settings["spines"]));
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
          .build = build,
          .symmetry = settings["nodes"] < settings["leaf"] || std::fmod(settings["nodes"], settings["leaf"]) == 0
                          ? std::optional(Symmetry{})
                          : std::nullopt};
}

}  // namespace tailbound::graphs
