#include "host/replay/exchange_routes.hpp"

#include "host/traffic/equal_flows.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/format.hpp"

namespace tailbound::replay {
namespace {

/// By party: whether it has rings, and whether it has all-to-alls.
std::vector<std::array<bool, 2>> shapes_used_by(const Program& program) {
  std::vector<std::array<bool, 2>> used(program.groups.size());
  for (const Task& task : program.tasks) {
    if (task.kind == TaskKind::collective) used[task.party][task.collective == Collective::alltoall ? 1 : 0] = true;
  }
  return used;
}

}  // namespace

ExchangeRoutes::ExchangeRoutes(const traffic::Fabric& fabric, const TaskGraph& graph)
    : fabric_(fabric), tables_(fabric), router_(tables_), by_group_(graph.groups.size()) {
  std::vector<std::vector<std::array<bool, 2>>> used;
  for (const Program& program : graph.programs) used.push_back(shapes_used_by(program));
  const auto shapes_of = [&](std::uint32_t rank) -> const auto& { return used[used.size() == 1 ? 0 : rank]; };
  traffic::Pattern all_to_alls;
  for (const Group& group : graph.groups) {
    const auto count = static_cast<double>(group.ranks.size());
    if (shapes_of(group.ranks.front())[group.parties.front()][1]) all_to_alls.count += count * (count - 1);
  }
  traffic::check_flow_count(fabric, all_to_alls, true);
  for (const std::uint32_t rank : traffic::in_routing_order(fabric)) {
    for (std::uint32_t party = 0; party < shapes_of(rank).size(); ++party) {
      for (const Shape shape : {Shape::ring, Shape::all_to_all}) {
        if (!shapes_of(rank)[party][static_cast<std::size_t>(shape)]) continue;
        const std::uint32_t group = graph.group_of(rank, party);
        const std::vector<std::uint32_t>& ranks = graph.groups[group].ranks;
        add_flows_into({shape, ranks}, std::ranges::lower_bound(ranks, rank) - ranks.begin(),
                       by_group_[group][static_cast<std::size_t>(shape)]);
      }
    }
  }
  for (auto& routes : by_group_) std::ranges::for_each(routes, traffic::add_up_repeats);
}

void ExchangeRoutes::add_flows_into(const Exchange& exchange, std::uint32_t place, traffic::Route& route) {
  const auto add = [&](const traffic::Route& part) {
    check_cancelled();
    // Adding up only when the list is full keeps that work in proportion to the uses.
    if (route.size() + part.size() > std::max<std::size_t>(route.capacity(), 64)) {
      traffic::add_up_repeats(route);
      route.reserve(2 * (route.size() + part.size()));
    }
    for (const auto& [link, share] : part) route.push_back({link, share / fabric_.parts});
  };
  const bool can_go_as_one = fabric_.routing == Routing::spray || fabric_.routing == Routing::minimal;
  if (exchange.shape == Shape::all_to_all && can_go_as_one) {
    std::vector<traffic::Vertex> hosts;
    for (const std::uint32_t rank : exchange.ranks) hosts.push_back(fabric_.hosts[rank]);
    return add(router_.leg_in(hosts, {&hosts[place], 1}));
  }
  visit_flows_into(exchange, place, [&](const traffic::Flow& flow) {
    for (std::uint32_t part = 0; part < fabric_.parts; ++part) add(router_.route(flow, part));
  });
}

const traffic::Route& ExchangeRoutes::of(const Exchange& exchange) {
  if (exchange.shape != Shape::pair) return by_group_[exchange.group][static_cast<std::size_t>(exchange.shape)];
  traffic::Route& route = by_pair_[{exchange.ranks[0], exchange.ranks[1]}];
  if (route.empty()) {
    add_flows_into(exchange, 1, route);
    traffic::add_up_repeats(route);
  }
  return route;
}

}  // namespace tailbound::replay
