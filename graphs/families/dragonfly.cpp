// The dragonfly of Kim, Dally, Scott and Abts (ISCA 2008), at its largest, with absolute wiring: a group's global
// ports, counted router by router, lead to the other groups in the order of their numbers.

#include "graphs/families/families.hpp"

namespace tailbound::graphs {

Topology dragonfly(const std::string& name, const Settings& settings) {
  const double routers = settings["a"] * (settings["a"] * settings["h"] + 1);
  const auto build = [settings](kernels::RandomStream /*stream*/) {
    const auto a = static_cast<Vertex>(settings["a"]);
    const auto h = static_cast<Vertex>(settings["h"]);
    const Vertex groups = a * h + 1;
    Graph graph = unlinked_graph(0, a * groups);
    for (Vertex router = 0; router < graph.vertices(); ++router) {
      for (Vertex other = router + 1; other % a != 0; ++other) graph.links.push_back({router, other});
    }
    for (Vertex group = 0; group < groups; ++group) {
      for (Vertex other = group + 1; other < groups; ++other)
        graph.links.push_back({group * a + (other - 1) / h, other * a + group / h});
    }
    return with_hosts(graph, graph.vertices(), static_cast<Vertex>(settings["p"]));
  };
  return {.name = name,
          .vertices = routers * (settings["p"] + 1),
          .links = routers * (settings["p"] + (settings["a"] - 1 + settings["h"]) / 2),
          .build = build};
}

}  // namespace tailbound::graphs
