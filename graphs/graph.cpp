#include "graphs/graph.hpp"

#include <algorithm>

#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::graphs {

Vertex Graph::count(Role role) const { return static_cast<Vertex>(std::ranges::count(roles, role)); }

std::string Graph::name(Vertex vertex) const {
  return names.empty() ? std::to_string(original(vertex)) : names[original(vertex)];
}

std::array<std::string, 2> Graph::aliases(Vertex vertex) const {
  const std::string whole = label(vertex);
  return {whole, whole.substr(0, whole.find(' '))};
}

std::string Graph::described(Vertex vertex) const {
  return label(vertex).empty() ? name(vertex) : text_of("{} ({})", name(vertex), label(vertex));
}

double Graph::endpoint_capacity() const {
  std::vector<double> around(vertices());
  for (const Link& link : links) {
    for (const Vertex end : {link.a, link.b}) around[end] += roles[end] == Role::endpoint ? link.capacity : 0;
  }
  return std::ranges::max(around);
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
