#include "host/traffic/simulation.hpp"

#include <algorithm>

#include "host/traffic/equal_flows.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::traffic {
namespace {

/// From the routes of a few flows spread over the pattern.
double estimated_bytes(const Fabric& fabric, const Pattern& pattern, Router& router) {
  double uses = 0;
  double sampled = 0;
  const auto sample = [&](const std::vector<Flow>& flows) {
    for (std::size_t i = 0; i < flows.size(); i += flows.size() / 64 + 1, ++sampled)
      uses += static_cast<double>(router.route(flows[i]).size());
  };
  std::vector<Flow> into_first;
  pattern.into(fabric, 0, into_first);
  sample(pattern.exchanges ? into_first : pattern.flows);
  // A use stands in a route, and in its link's growing list.
  return pattern.count * fabric.parts * (200 + 3 * sizeof(Use) * uses / std::max(sampled, 1.0));
}

/// Whether every link carries what the others of its kind do: under an evenly split all-to-all among all the endpoints
/// of a symmetric network, where no path prefers NVLink.
bool is_symmetric(const Fabric& fabric, const Pattern& pattern) {
  return fabric.has_symmetry && (fabric.routing == Routing::spray || fabric.routing == Routing::minimal) &&
         fabric.nvlink.gpus == 1 && !fabric.leaves_nodes_out && pattern.exchanges &&
         pattern.exchanges->size(0) == fabric.network.cables.count(graphs::Role::endpoint);
}

/// The flows on the busiest link keep the least rate from start to end.
Result from_loads(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps, Context& context) {
  Result result{.link_bytes = is_symmetric(fabric, pattern) ? count_symmetric_flows(RoutingTables(fabric))
                                                            : count_flows(RoutingTables(fabric), pattern, context)};
  for (std::uint32_t link = 0; link < result.link_bytes.size(); ++link) {
    result.link_bytes[link] *= pattern.bytes;
    result.time_s = std::max(result.time_s, result.link_bytes[link] / (fabric.capacity(link) * bandwidth_Bps));
  }
  result.time_s += pattern.start_s;
  return result;
}

Result from_events(const Fabric& fabric, const Pattern& pattern, const SimulationOptions& options, Context& context) {
  const RoutedFlows routed = route_flows(fabric, pattern, options.bandwidth_Bps);
  const std::vector<double> ends_s =
      run_events(routed, options.tolerance, [&](double share) { context.runtime().progress(fabric.name, share); });
  Result result{.link_bytes = std::vector<double>(fabric.exits.size())};
  for (std::size_t i = 0; i < routed.flows.size(); ++i) {
    for (const auto& [link, share] : routed.routes[i]) result.link_bytes[link] += share * routed.flows[i].bytes;
    if (i % fabric.parts == 0) {
      result.ended.push_back({routed.flows[i], 0});
      result.ended.back().flow.bytes *= fabric.parts;
    }
    result.ended.back().end_s = std::max(result.ended.back().end_s, ends_s[i]);
    result.time_s = std::max(result.time_s, ends_s[i]);
  }
  std::ranges::sort(result.ended, {}, [](const EndedFlow& ended) { return ended.flow.number; });
  return result;
}

}  // namespace

RoutedFlows route_flows(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps) {
  const RoutingTables tables(fabric);
  Router router(tables);
  require_memory(text_of("{}: simulating the events of {} flows", fabric.name, number_text(pattern.count)),
                 estimated_bytes(fabric, pattern, router), 0.8 * usable_memory());
  RoutedFlows routed;
  std::vector<Flow> flows;
  for (const std::uint32_t rank : in_routing_order(fabric)) {
    flows.clear();
    pattern.into(fabric, rank, flows);
    for (Flow& flow : flows) {
      check_cancelled();
      flow.bytes /= fabric.parts;
      routed.flows.insert(routed.flows.end(), fabric.parts, flow);
      for (std::uint32_t part = 0; part < fabric.parts; ++part) routed.routes.push_back(router.route(flow, part));
    }
  }
  routed.capacities_Bps = fabric.capacities_Bps(bandwidth_Bps);
  return routed;
}

void check_routing(Routing routing) {
  if (routing == Routing::adaptive) refuse("`routing=adaptive` goes by queues, which only packets have");
  if (routing == Routing::best) refuse("`routing=best` is for one pattern that is known in advance, as in flows");
}

double link_speed_Bps(std::optional<double> given_Bps, const NetworkSummary& network) {
  if (given_Bps) return *given_Bps;
  if (!network.unit_Bps) refuse("`bandwidth` is missing, and {} gives no link speeds", network.name);
  return *network.unit_Bps;
}

void check_flow_count(const Fabric& fabric, const Pattern& pattern, bool force_events) {
  constexpr double most_flows = 1e9;
  if (pattern.count * fabric.parts <= most_flows || (fabric.routing != Routing::ecmp && !force_events)) return;
  refuse("{}: the pattern has {} flows, and the limit is {} where each is hashed or has events{}", fabric.name,
         number_text(pattern.count * fabric.parts), number_text(most_flows),
         force_events ? "" : text_of("; `routing=spray` has none"));
}

Result simulate_flows(const Fabric& fabric, const Pattern& pattern, const SimulationOptions& options,
                      Context& context) {
  check_flow_count(fabric, pattern, options.force_events);
  return pattern.in_step && !options.force_events ? from_loads(fabric, pattern, options.bandwidth_Bps, context)
                                                  : from_events(fabric, pattern, options, context);
}

}  // namespace tailbound::traffic
