#include "host/replay/exchange_routes.hpp"

#include "host/traffic/equal_flows.hpp"
#include "host/traffic/simulation.hpp"

namespace tailbound::replay {
namespace {

constexpr std::array group_shapes{Shape::ring, Shape::tree, Shape::all_to_all};

/// By party and shape: whether its collectives may take it.
using ShapesUsed = std::vector<std::array<bool, collectives::shape_count>>;

ShapesUsed shapes_used_by(const Program& program, const Exchanges& exchanges) {
  ShapesUsed used(program.groups.size());
  for (const Task& task : program.tasks) {
    for (const Shape shape : group_shapes) {
      if (task.kind == TaskKind::collective && exchanges.may_take(task.collective, shape))
        used[task.party][static_cast<std::size_t>(shape)] = true;
    }
  }
  return used;
}

/// A flow into a rank, or else all those of a group's all-to-all.
struct Inflow {
  std::uint32_t group;
  Shape shape;
  traffic::Flow flow;
};

/// By rank.
std::vector<std::vector<Inflow>> inflows_of(const traffic::Fabric& fabric, const TaskGraph& graph,
                                            const Exchanges& exchanges) {
  std::vector<ShapesUsed> used;
  for (const Program& program : graph.programs) used.push_back(shapes_used_by(program, exchanges));
  std::vector<std::vector<Inflow>> inflows(graph.ranks);
  traffic::Pattern all_to_alls;
  for (std::uint32_t number = 0; number < graph.groups.size(); ++number) {
    const auto& [ranks, parties] = graph.groups[number];
    for (const Shape shape : group_shapes) {
      if (!used[used.size() == 1 ? 0 : ranks.front()][parties.front()][static_cast<std::size_t>(shape)]) continue;
      if (shape == Shape::all_to_all) {
        all_to_alls.count += static_cast<double>(ranks.size() * (ranks.size() - 1));
        for (const std::uint32_t rank : ranks) inflows[rank].push_back({number, shape, {}});
        continue;
      }
      for (const traffic::Flow& flow : collective_flows(fabric, shape, ranks, 1))
        inflows[flow.destination].push_back({number, shape, flow});
    }
  }
  traffic::check_flow_count(fabric, all_to_alls, true);
  return inflows;
}

}  // namespace

ExchangeRoutes::ExchangeRoutes(const traffic::Fabric& fabric, const TaskGraph& graph, const Exchanges& exchanges)
    : fabric_(fabric), tables_(fabric), router_(tables_), by_group_(graph.groups.size()) {
  const std::vector<std::vector<Inflow>> inflows = inflows_of(fabric, graph, exchanges);
  for (const std::uint32_t rank : traffic::in_routing_order(fabric)) {
    for (const auto& [group, shape, flow] : inflows[rank]) {
      traffic::Route& route = by_group_[group][static_cast<std::size_t>(shape)];
      shape == Shape::all_to_all ? add_all_to_all_into(rank, graph.groups[group].ranks, route) : add_flow(flow, route);
    }
  }
  for (auto& routes : by_group_) std::ranges::for_each(routes, traffic::add_up_repeats);
}

void ExchangeRoutes::add(const traffic::Route& part, double share, traffic::Route& route) const {
  check_cancelled();
  // Adding up only when the list is full keeps that work in proportion to the uses.
  if (route.size() + part.size() > std::max<std::size_t>(route.capacity(), 64)) {
    traffic::add_up_repeats(route);
    route.reserve(2 * (route.size() + part.size()));
  }
  for (const traffic::Use& use : part) route.push_back({use.link, share * use.share / fabric_.parts});
}

void ExchangeRoutes::add_flow(const traffic::Flow& flow, traffic::Route& route) {
  for (std::uint32_t part = 0; part < fabric_.parts; ++part) add(router_.route(flow, part), flow.bytes, route);
}

void ExchangeRoutes::add_all_to_all_into(std::uint32_t rank, const std::vector<std::uint32_t>& ranks,
                                         traffic::Route& route) {
  const bool can_go_as_one = fabric_.routing != Routing::ecmp && fabric_.routing != Routing::valiant;
  std::vector<traffic::Router::Source> sources;
  visit_all_to_all_into(fabric_, std::ranges::lower_bound(ranks, rank) - ranks.begin(), ranks, 1,
                        [&](const traffic::Flow& flow) {
                          can_go_as_one ? sources.push_back({fabric_.hosts[flow.source]}) : add_flow(flow, route);
                        });
  add(router_.leg_in(sources, {&fabric_.hosts[rank], 1}), 1, route);
}

const traffic::Route& ExchangeRoutes::of(const Exchange& exchange) {
  if (exchange.group != no_index) return by_group_[exchange.group][static_cast<std::size_t>(exchange.shape)];
  traffic::Route& route = by_pair_[{exchange.ranks[0], exchange.ranks[1]}];
  if (route.empty()) {
    for (const traffic::Flow& flow : collective_flows(fabric_, exchange.shape, exchange.ranks, 1))
      add_flow(flow, route);
    traffic::add_up_repeats(route);
  }
  return route;
}

}  // namespace tailbound::replay
