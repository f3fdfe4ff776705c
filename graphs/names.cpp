#include "graphs/names.hpp"

#include <algorithm>
#include <charconv>
#include <numeric>
#include <set>

#include "graphs/rank_order.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/text/host_list.hpp"

namespace tailbound::graphs {
namespace {

/// The fewest characters to add, drop or change to turn `a` into `b`.
std::size_t edits_between(std::string_view a, std::string_view b) {
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    std::size_t diagonal = row[0]++;
    for (std::size_t j = 1; j <= b.size(); ++j)
      diagonal = std::exchange(row[j], std::min({row[j] + 1, row[j - 1] + 1, diagonal + (letter == b[j - 1] ? 0 : 1)}));
  }
  return row.back();
}

/// Up to three names or aliases, in quotes. Those that hold the stranger come first, as a label may be long.
std::vector<std::string> nearest_names(const Graph& graph, std::string_view stranger) {
  constexpr std::size_t compared = 80;  // characters
  const std::string wanted = lower(stranger.substr(0, compared));
  std::set<std::tuple<bool, std::size_t, std::string>> nearest;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    check_cancelled_at(vertex);
    const auto [label, word] = graph.aliases(vertex);
    for (const std::string& name : {graph.name(vertex), label, word}) {
      if (name.empty()) continue;
      const std::string own = lower(std::string_view(name).substr(0, compared));
      nearest.emplace(!contains(own, wanted), edits_between(wanted, own), name);
      if (nearest.size() > 3) nearest.erase(std::prev(nearest.end()));
    }
  }
  std::vector<std::string> names;
  names.reserve(nearest.size());
  for (const auto& near : nearest) names.push_back(in_quotes(std::get<std::string>(near)));
  return names;
}

[[noreturn]] void refuse_number(std::uint64_t nodes, const std::string& what, std::string_view name) {
  refuse("{}: no node is named {}; the nodes are numbered from 0 to {}", what, in_quotes(name), nodes - 1);
}

[[noreturn]] void refuse_stranger(const Graph& graph, const std::string& what, std::string_view name) {
  if (graph.names.empty() && graph.originals.empty() && (graph.labels.empty() || is_digits(name)))
    refuse_number(graph.vertices(), what, name);
  refuse("{}: no node is named {}; did you mean {}?", what, in_quotes(name), alternatives(nearest_names(graph, name)));
}

/// Where names are numbers, "0-15" can only mean "[0-15]".
std::string with_brackets(std::string_view host_list) {
  const bool bare = host_list.find_first_not_of("0123456789,- ") == std::string_view::npos;
  return bare ? text_of("[{}]", host_list) : std::string(host_list);
}

std::vector<Vertex> nodes_named(const Graph& graph, const std::string& what, const NameIndex& wanted) {
  std::vector<std::pair<std::size_t, Vertex>> found;
  std::vector<bool> met(wanted.names().size());
  const auto look = [&](Vertex vertex, std::string_view name, const std::vector<bool>& settled) {
    const auto number = name.empty() ? std::nullopt : wanted.find(name);
    if (!number || (!settled.empty() && settled[*number])) return;
    met[*number] = true;
    found.emplace_back(*number, vertex);
  };
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) look(vertex, graph.name(vertex), {});
  const std::vector<bool> by_name = met;
  for (Vertex vertex = 0; vertex < graph.vertices() && !graph.labels.empty(); ++vertex) {
    for (const std::string& alias : graph.aliases(vertex)) look(vertex, alias, by_name);
  }
  const auto stranger = std::find(met.begin(), met.end(), false);
  if (stranger != met.end()) refuse_stranger(graph, what, wanted.names()[stranger - met.begin()]);
  std::ranges::sort(found);
  std::vector<Vertex> nodes;
  for (std::size_t first = 0; first < found.size(); first = nodes.size()) {
    while (nodes.size() < found.size() && found[nodes.size()].first == found[first].first)
      nodes.push_back(found[nodes.size()].second);
    if (nodes.size() > first + 1) sort_by_labels(graph, std::span(nodes).subspan(first));
  }
  return nodes;
}

/// By vertex: whether it goes by that name.
std::vector<bool> bearers_of(const Graph& graph, const std::string& what, std::string_view name) {
  NameIndex wanted;
  wanted.add(name);
  std::vector<bool> bears(graph.vertices());
  for (const Vertex vertex : nodes_named(graph, what, wanted)) bears[vertex] = true;
  return bears;
}

/// The first few, for a message.
std::string some_of(const Graph& graph, const std::set<Vertex>& vertices) {
  constexpr std::size_t most_shown = 4;
  std::vector<std::string> names;
  for (const Vertex vertex : vertices) {
    if (names.size() < most_shown) names.push_back(printable(graph.described(vertex)));
  }
  if (vertices.size() > most_shown) names.push_back(text_of("{} more", vertices.size() - most_shown));
  return join(names, ", ");
}

}  // namespace

std::vector<Vertex> find_nodes(const Graph& graph, const std::string& what, std::string_view host_list) {
  NameIndex wanted;
  visit_hosts(what, graph.names.empty() ? with_brackets(host_list) : std::string(host_list),
              [&](std::string_view name) {
                // A node has a name and two aliases at most, so beyond that many, some name that was kept is already a
                // stranger's.
                if (wanted.names().size() <= std::size_t{3} * graph.vertices()) wanted.add(name);
              });
  if (wanted.names().empty()) refuse("{}: {} names no node", what, in_quotes(host_list));
  return nodes_named(graph, what, wanted);
}

double count_numbers(const std::string& what, std::string_view host_list) {
  return count_hosts(what, with_brackets(host_list));
}

std::uint64_t find_number(std::uint64_t nodes, const std::string& what, std::string_view name) {
  std::uint64_t number = 0;
  std::from_chars(name.data(), name.data() + name.size(), number);
  if (number >= nodes || std::to_string(number) != name) refuse_number(nodes, what, name);
  return number;
}

std::vector<std::uint64_t> find_numbers(std::uint64_t nodes, const std::string& what, std::string_view host_list) {
  std::vector<std::uint64_t> found;
  visit_hosts(what, with_brackets(host_list),
              [&](std::string_view name) { found.push_back(find_number(nodes, what, name)); });
  if (found.empty()) refuse("{}: {} names no node", what, in_quotes(host_list));
  std::ranges::sort(found);
  found.erase(std::unique(found.begin(), found.end()), found.end());
  return found;
}

void refuse_no_cable(const std::string& what, const CableEnds& ends, bool had_any, const std::string& neighbours) {
  const std::string between = text_of("between {} and {}", in_quotes(ends.a), in_quotes(ends.b));
  if (had_any) refuse("{}: it is given more often than there are cables {}", what, between);
  refuse("{}: there is no cable {}; {} has {}", what, between, in_quotes(ends.a),
         neighbours.empty() ? "none" : "cables to " + neighbours);
}

std::vector<bool> find_cables(const Graph& graph, const std::string& what, const std::vector<CableEnds>& cables) {
  std::vector<bool> taken(graph.links.size());
  for (const CableEnds& ends : cables) {
    check_cancelled();
    const std::vector<bool> is_a = bearers_of(graph, what, ends.a);
    const std::vector<bool> is_b = bearers_of(graph, what, ends.b);
    std::set<Vertex> neighbours;
    std::set<Vertex> joined;
    std::optional<std::size_t> first;
    for (std::size_t i = 0; i < graph.links.size(); ++i) {
      const Link& link = graph.links[i];
      for (const auto& [own, other] : {std::pair(link.a, link.b), std::pair(link.b, link.a)}) {
        if (is_a[own]) neighbours.insert(other);
        if (!is_a[own] || !is_b[other]) continue;
        joined.insert({own, other});
        if (!first && !taken[i]) first = i;
      }
    }
    if (joined.size() > 2) {
      refuse("{}: {} and {} fit cables between several nodes, so name two of {}", what, in_quotes(ends.a),
             in_quotes(ends.b), some_of(graph, joined));
    }
    if (!first) refuse_no_cable(what, ends, !joined.empty(), some_of(graph, neighbours));
    taken[*first] = true;
  }
  return taken;
}

void choose_endpoints(Graph& graph, const std::vector<Vertex>& chosen, const std::string& what) {
  std::ranges::replace(graph.roles, Role::endpoint, Role::idle_host);
  for (const Vertex vertex : chosen) {
    if (graph.roles[vertex] == Role::network_switch) refuse("{}: {} is a switch", what, in_quotes(graph.name(vertex)));
    graph.roles[vertex] = Role::endpoint;
  }
}

}  // namespace tailbound::graphs
