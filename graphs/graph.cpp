#include "graphs/graph.hpp"

#include <algorithm>

#include "support/format.hpp"
#include "support/memory.hpp"

namespace tailbound::graphs {

Vertex Graph::count(Role role) const { return static_cast<Vertex>(std::ranges::count(roles, role)); }

std::string Graph::name(Vertex vertex) const {
  return names.empty() ? std::to_string(original(vertex)) : names[original(vertex)];
}

double Graph::total_capacity() const {
  double total = 0;
  for (const Link& link : links) total += link.capacity;
  return total;
}

Graph unlinked_graph(std::uint64_t endpoints, std::uint64_t switches) {
  Graph graph{.roles = std::vector(endpoints, Role::endpoint)};
  graph.roles.resize(endpoints + switches, Role::network_switch);
  return graph;
}

void check_graph_size(std::string_view what, double vertices, double links) {
  if (vertices > most_vertices || links > most_links) {
    refuse("{}: a graph of {} nodes and {} links is too large to build; the limits are {} and {}", what,
           number_text(vertices), number_text(links), number_text(most_vertices), number_text(most_links));
  }
  // The cables, two weighted copies, the sweep's copy and one thread's rows.
  require_memory(what, 200 * vertices + 80 * links);
}

}  // namespace tailbound::graphs
