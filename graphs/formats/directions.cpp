#include "graphs/formats/directions.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <tuple>

namespace tailbound::graphs {

Pairing pair_opposite_links(Graph& graph) {
  std::vector<Link>& links = graph.links;
  if (!graph.ports.empty()) graph.ports.resize(links.size());
  // A link that names both its ports is the reverse only of one with the same ports.
  const auto ends = [&](std::size_t i) {
    const bool has_ports = !graph.ports.empty() && !graph.ports[i].a.empty() && !graph.ports[i].b.empty();
    const std::pair<Vertex, std::string_view> a(links[i].a, has_ports ? std::string_view(graph.ports[i].a) : "");
    const std::pair<Vertex, std::string_view> b(links[i].b, has_ports ? std::string_view(graph.ports[i].b) : "");
    return std::pair(std::min(a, b), std::max(a, b));
  };
  const auto runs_back = [&](std::size_t i) { return links[i].a > links[i].b; };
  std::vector<std::size_t> order(links.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](std::size_t i) { return std::tuple(ends(i), runs_back(i), -links[i].capacity, i); });

  Pairing pairing;
  std::vector<bool> merged(links.size());
  for (auto first = order.begin(); first != order.end();) {
    const auto end = std::find_if(first, order.end(), [&](std::size_t i) { return ends(i) != ends(*first); });
    const auto middle = std::find_if(first, end, runs_back);
    for (auto out = first, back = middle; out != middle && back != end; ++out, ++back) {
      const auto [low, high] = std::minmax({links[*out].capacity, links[*back].capacity});
      ++pairing.pairs;
      pairing.unequal += low != high && low > 0 ? 1 : 0;
      links[std::min(*out, *back)].capacity = low > 0 ? low : high;
      merged[std::max(*out, *back)] = true;
    }
    first = end;
  }
  keep_links(graph, [&](std::size_t i) { return !merged[i]; });
  return pairing;
}

bool lists_both_directions(const std::vector<Link>& links) {
  std::uint64_t balance = 0;
  for (const Link& link : links) balance += (std::uint64_t{link.a} - link.b) * (std::uint64_t{link.a} * link.b + 1);
  if (links.empty() || balance != 0) return false;
  std::array<std::vector<std::tuple<Vertex, Vertex, double>>, 2> directions;
  for (const Link& link : links) {
    directions[link.a < link.b ? 0 : 1].emplace_back(std::min(link.a, link.b), std::max(link.a, link.b), link.capacity);
  }
  for (auto& direction : directions) std::ranges::sort(direction);
  return directions[0] == directions[1] && std::ranges::adjacent_find(directions[0]) == directions[0].end();
}

}  // namespace tailbound::graphs
