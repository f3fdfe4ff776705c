#include "host/traffic/dragonfly_paths.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace tailbound::traffic {

DragonflyLinks::DragonflyLinks(const Fabric& fabric)
    : first_router_(fabric.network.cables.vertices() - fabric.network.cables.count(graphs::Role::network_switch)),
      groups_(std::ranges::max(fabric.network.cables.groups) + 1),
      firsts_(groups_, graphs::no_vertex),
      pair_offsets_(std::size_t{groups_} * groups_ + 1) {
  const graphs::Graph& cables = fabric.network.cables;
  const auto is_router = [&](Vertex vertex) { return cables.roles[vertex] == graphs::Role::network_switch; };
  std::vector<std::uint32_t> sizes(groups_);
  for (Vertex vertex = 0; vertex < cables.vertices(); ++vertex) {
    group_of_.push_back(cables.groups[cables.original(vertex)]);
    if (is_router(vertex) && sizes[group_of(vertex)]++ == 0) firsts_[group_of(vertex)] = vertex;
  }
  for (Vertex vertex = 0; vertex < cables.vertices(); ++vertex) {
    rows_.push_back(locals_.size());
    if (!is_router(vertex)) continue;
    locals_.resize(locals_.size() + sizes[group_of(vertex)], no_link);
    for (const auto& [head, collapsed_head, link] : fabric.exits_of(vertex)) {
      if (group_of(head) != group_of(vertex)) globals_.push_back({vertex, head, link});
      if (group_of(head) == group_of(vertex) && is_router(head))
        locals_[rows_[vertex] + head - firsts_[group_of(head)]] = link;
    }
  }
  const auto pair_of = [&](const Global& cable) {
    return std::size_t{group_of(cable.from)} * groups_ + group_of(cable.to);
  };
  std::ranges::stable_sort(globals_, {}, pair_of);
  for (const Global& cable : globals_) ++pair_offsets_[pair_of(cable) + 1];
  std::partial_sum(pair_offsets_.begin(), pair_offsets_.end(), pair_offsets_.begin());
}

std::span<const DragonflyLinks::Global> DragonflyLinks::between(std::uint32_t from, std::uint32_t to) const {
  const std::size_t pair = std::size_t{from} * groups_ + to;
  return std::span(globals_).subspan(pair_offsets_[pair], pair_offsets_[pair + 1] - pair_offsets_[pair]);
}

void DragonflyPaths::put(Vertex router, double amount) {
  if (at_router_[router] == 0) routers_.push_back(router);
  at_router_[router] += amount;
}

double DragonflyPaths::direct_share(std::uint32_t group) {
  if (fabric_.routing != Routing::valiant) return 1;
  while (direct_shares_.size() <= group) {
    double unlinked = 0;
    for (std::uint32_t other = 0; other < links_.groups(); ++other)
      unlinked += links_.between(direct_shares_.size(), other).empty() ? 1 : 0;
    direct_shares_.push_back(unlinked / links_.groups());
  }
  return direct_shares_[group];
}

void DragonflyPaths::send(Vertex host, double amount, Route& route) {
  const auto exits = fabric_.exits_of(host);
  if (exits.empty()) return shortest_.hold(host, amount);  // which refuses it
  route.push_back({exits.front().link, amount});
  put(exits.front().head, amount * direct_share(links_.group_of(host)));
  if (fabric_.routing == Routing::valiant) from_group_[links_.group_of(host)] += amount;
}

void DragonflyPaths::deliver(Vertex destination, Route& route) {
  for (std::uint32_t group = 0; group < links_.groups(); ++group) {
    const double each = std::exchange(from_group_[group], 0) / links_.groups();
    for (std::uint32_t other = 0; other < links_.groups() && each > 0; ++other) {
      const auto cables = links_.between(group, other);
      for (const DragonflyLinks::Global& cable : cables) put(cable.to, each / static_cast<double>(cables.size()));
    }
  }
  for (const Vertex router : std::exchange(routers_, {})) {
    const double amount = std::exchange(at_router_[router], 0);
    const auto cables = links_.between(links_.group_of(router), links_.group_of(destination));
    const auto is_near = [&](const DragonflyLinks::Global& cable) { return links_.is_near(router, cable); };
    const auto count = static_cast<double>(std::ranges::count_if(cables, is_near));
    if (count == 0) shortest_.hold(router, amount);
    for (const DragonflyLinks::Global& cable : cables) {
      if (!is_near(cable)) continue;
      if (cable.from != router) route.push_back({links_.local(router, cable.from), amount / count});
      route.push_back({cable.link, amount / count});
      shortest_.hold(cable.to, amount / count);
    }
  }
}

void DragonflyPaths::scatter(Vertex host, double amount, Route& route) {
  const auto exits = fabric_.exits_of(host);
  if (exits.empty()) return;  // `send` refuses it
  const Vertex router = exits.front().head;
  for (std::uint32_t other = 0; other < links_.groups(); ++other) {
    const auto cables = links_.between(links_.group_of(host), other);
    for (const DragonflyLinks::Global& cable : cables) {
      const double share = amount / links_.groups() / static_cast<double>(cables.size());
      route.push_back({cable.link, share});
      if (cable.from == router) continue;
      if (const std::uint32_t link = links_.local(router, cable.from); link != DragonflyLinks::no_link) {
        route.push_back({link, share});
        continue;
      }
      shortest_.aim_at({&cable.from, 1});
      shortest_.hold(router, share);
      shortest_.spread(route);
    }
  }
}

}  // namespace tailbound::traffic
