#include "graphs/names.hpp"

#include <algorithm>

#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/text/host_list.hpp"

namespace tailbound::graphs {

std::vector<Vertex> find_nodes(const Graph& graph, const std::string& what, std::string_view host_list) {
  // Where names are numbers, "0-15" can only mean "[0-15]".
  const bool bare_ranges =
      graph.names.empty() && host_list.find_first_not_of("0123456789,- ") == std::string_view::npos;
  NameIndex wanted;
  visit_hosts(what, bare_ranges ? text_of("[{}]", host_list) : std::string(host_list), [&](std::string_view name) {
    // A node has a name and two aliases at most, so beyond that many, some name that was kept is already a stranger's.
    if (wanted.names().size() <= std::size_t{3} * graph.vertices()) wanted.add(name);
  });
  if (wanted.names().empty()) refuse("{}: {} names no node", what, in_quotes(host_list));

  std::vector<Vertex> found;
  std::vector<bool> met(wanted.names().size());
  const auto look = [&](Vertex vertex, std::string_view name, const std::vector<bool>& settled) {
    const auto number = wanted.find(name);
    if (!number || (!settled.empty() && settled[*number])) return;
    met[*number] = true;
    found.push_back(vertex);
  };
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) look(vertex, graph.name(vertex), {});
  const std::vector<bool> by_name = met;
  for (Vertex vertex = 0; vertex < graph.vertices() && !graph.labels.empty(); ++vertex) {
    for (const std::string& alias : graph.aliases(vertex)) look(vertex, alias, by_name);
  }
  const auto stranger = std::find(met.begin(), met.end(), false);
  if (stranger != met.end()) refuse("{}: no node is named {}", what, in_quotes(wanted.names()[stranger - met.begin()]));
  return found;
}

void choose_endpoints(Graph& graph, const std::vector<Vertex>& chosen, const std::string& what) {
  std::ranges::replace(graph.roles, Role::endpoint, Role::idle_host);
  for (const Vertex vertex : chosen) {
    if (graph.roles[vertex] == Role::network_switch) refuse("{}: {} is a switch", what, in_quotes(graph.name(vertex)));
    graph.roles[vertex] = Role::endpoint;
  }
}

}  // namespace tailbound::graphs
