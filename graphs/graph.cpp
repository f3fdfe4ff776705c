#include "graphs/graph.hpp"

#include <algorithm>
#include <numeric>

#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

template <class Counts>
double most_endpoint_capacity(const Graph& graph, const Counts& counts) {
  std::vector<double> around(graph.vertices());
  for (const Link& link : graph.links) {
    for (const Vertex end : {link.a, link.b})
      around[end] += graph.roles[end] == Role::endpoint && counts(link) ? link.capacity : 0;
  }
  return std::ranges::max(around);
}

}  // namespace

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

Vertex Graph::grid_position(Vertex vertex) const {
  if (grid_hosts == 0) return original(vertex);
  const Vertex hosts = std::accumulate(grid.begin(), grid.end(), grid_hosts, std::multiplies());
  return original(vertex) < hosts ? original(vertex) / grid_hosts : original(vertex) - hosts;
}

std::size_t Graph::grid_side(const Link& link) const {
  std::size_t side = grid.size();
  for (Vertex a = grid_position(link.a), b = grid_position(link.b); a != b; a /= grid[side], b /= grid[side]) --side;
  return side;
}

bool Graph::is_nvswitch(Vertex vertex) const {
  if (roles[vertex] != Role::network_switch) return false;
  const auto says_so = [&](const std::vector<std::string>& texts) {
    constexpr std::string_view word = "nvswitch";
    return original(vertex) < texts.size() &&
           lower(std::string_view(texts[original(vertex)]).substr(0, word.size())) == word;
  };
  return says_so(names) || says_so(labels);
}

double Graph::endpoint_capacity() const {
  return most_endpoint_capacity(*this, [](const Link& /*link*/) { return true; });
}

double Graph::injection_capacity() const {
  const double most = most_endpoint_capacity(*this, [&](const Link& link) { return !is_nvlink(link); });
  return most > 0 ? most : endpoint_capacity();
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

std::vector<Vertex> component_leaders(const Graph& graph, const std::function<bool(std::size_t)>& joins) {
  std::vector<Vertex> leaders(graph.vertices());
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) leaders[vertex] = vertex;
  const auto leader_of = [&](Vertex vertex) {
    while (leaders[vertex] != vertex) vertex = leaders[vertex] = leaders[leaders[vertex]];
    return vertex;
  };
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    if (!joins(i)) continue;
    const Vertex a = leader_of(graph.links[i].a);
    const Vertex b = leader_of(graph.links[i].b);
    leaders[std::max(a, b)] = std::min(a, b);
  }
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) leaders[vertex] = leader_of(vertex);
  return leaders;
}

}  // namespace tailbound::graphs
