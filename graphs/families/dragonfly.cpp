// The dragonfly of Kim, Dally, Scott and Abts (ISCA 2008), and Dragonfly+ (Shpiner and others, HiPINEB 2017), in which
// a group is a leaf-spine.

#include "graphs/families/families.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

/// The switches that take the global links: `each` for every group, from the vertex `first` on.
struct Gateways {
  Vertex first, each, groups;
};

/// Takes the pairs of groups in lexicographic order. A group deals its ends to its switches in turn, `run` at a time.
void link_groups(Graph& graph, Gateways gateways, Vertex links_per_pair, Vertex run = 1) {
  std::vector<Vertex> dealt(gateways.groups);
  const auto next_end = [&](Vertex group) {
    return gateways.first + group * gateways.each + dealt[group]++ / run % gateways.each;
  };
  for (Vertex group = 0; group < gateways.groups; ++group) {
    for (Vertex other = group + 1; other < gateways.groups; ++other) {
      for (Vertex i = 0; i < links_per_pair; ++i) graph.links.push_back({next_end(group), next_end(other)});
    }
  }
}

void label_groups(Graph& graph, const char* stem, Vertex groups, Vertex each) {
  for (Vertex group = 0; group < groups; ++group) label_switches(graph, text_of("group{}-{}", group, stem), each);
}

double global_links(double groups, double per_pair) { return groups * (groups - 1) / 2 * per_pair; }

}  // namespace

/// With `h` it is the largest that its routers allow, and has absolute wiring: a group's global ports, counted router
/// by router, lead to the other groups in the order of their numbers.
Topology dragonfly(const std::string& name, const Settings& settings) {
  const std::optional<double> h = settings.find("h");
  if (h ? settings.find("groups") || settings.find("global") : !settings.find("groups") || !settings.find("global"))
    refuse("{}: give either h=, or both groups= and global=", name);
  const double groups = h ? settings["a"] * *h + 1 : settings["groups"];
  const double per_pair = settings.find("global").value_or(1);
  const double routers = settings["a"] * groups;
  const auto build = [=](kernels::RandomStream /*stream*/) {
    const auto a = static_cast<Vertex>(settings["a"]);
    const auto p = static_cast<Vertex>(settings["p"]);
    Graph graph = unlinked_graph(0, static_cast<Vertex>(routers));
    label_groups(graph, "router", static_cast<Vertex>(groups), a);
    for (Vertex router = 0; router < graph.vertices(); ++router) {
      for (Vertex other = router + 1; other % a != 0; ++other) graph.links.push_back({router, other});
    }
    link_groups(graph, {0, a, static_cast<Vertex>(groups)}, static_cast<Vertex>(per_pair),
                static_cast<Vertex>(h.value_or(1)));
    Graph whole = with_hosts(graph, graph.vertices(), p);
    for (Vertex host = 0; host < graph.vertices() * p; ++host) whole.groups.push_back(host / p / a);
    for (Vertex router = 0; router < graph.vertices(); ++router) whole.groups.push_back(router / a);
    return whole;
  };
  return {.name = name,
          .vertices = routers * (settings["p"] + 1),
          .links = routers * (settings["p"] + (settings["a"] - 1) / 2) + global_links(groups, per_pair),
          .build = build};
}

Topology dragonfly_plus(const std::string& name, const Settings& settings) {
  const auto build = [settings](kernels::RandomStream /*stream*/) {
    const auto count = [&](const char* key) { return static_cast<Vertex>(settings[key]); };
    const Vertex groups = count("groups");
    const Vertex leaves = count("leaves");
    const Vertex spines = count("spines");
    Graph graph = unlinked_graph(0, groups * (leaves + spines));
    label_groups(graph, "leaf", groups, leaves);
    label_groups(graph, "spine", groups, spines);
    for (Vertex group = 0; group < groups; ++group)
      link_all(graph, group * leaves, leaves, groups * leaves + group * spines, spines);
    link_groups(graph, {groups * leaves, spines, groups}, count("global"));
    return with_hosts(graph, groups * leaves, count("p"));
  };
  const double leaves = settings["groups"] * settings["leaves"];
  return {.name = name,
          .vertices = leaves * (settings["p"] + 1) + settings["groups"] * settings["spines"],
          .links = leaves * (settings["p"] + settings["spines"]) + global_links(settings["groups"], settings["global"]),
          .build = build};
}

}  // namespace tailbound::graphs
