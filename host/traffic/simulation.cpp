#include "host/traffic/simulation.hpp"

#include <algorithm>
#include <numeric>

#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/numerics/exact_sums.hpp"

namespace tailbound::traffic {
namespace {

/// The ranks in the order that suits a `Router`.
std::vector<std::uint32_t> in_routing_order(const Fabric& fabric) {
  std::vector<std::uint32_t> ranks(fabric.ranks());
  std::iota(ranks.begin(), ranks.end(), 0);
  std::ranges::stable_sort(ranks, {},
                           [&](std::uint32_t rank) { return fabric.network.collapsed.vertex_of[fabric.hosts[rank]]; });
  return ranks;
}

/// The flows on each directed link.
std::vector<double> count_flows(const Fabric& fabric, const Pattern& pattern, kernels::Engine& engine) {
  constexpr std::size_t most_chunks = 128;
  const std::vector<std::uint32_t> ranks = in_routing_order(fabric);
  const std::size_t chunk_ranks = std::max<std::size_t>(kernels::groups_of(ranks.size(), most_chunks), 32);
  const auto sums =
      engine.run_on_host<ExactSums>(fabric.name, kernels::groups_of(ranks.size(), chunk_ranks), [&](ExactSums& tally) {
        return [&, router = Router(fabric), flows = std::vector<Flow>()](ChunkRange range) mutable {
          std::vector<double> counts(fabric.exits.size());
          for (std::size_t i = range.first * chunk_ranks; i < std::min(ranks.size(), (range.first + 1) * chunk_ranks);
               ++i) {
            check_cancelled();
            flows.clear();
            pattern.into(ranks[i], flows);
            for (const auto& [link, share] : router.route(flows)) counts[link] += share;
          }
          tally.add(counts);
        };
      });
  return sums.totals();
}

double ideal_time_s(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps) {
  std::vector<double> sent(fabric.ranks());
  std::vector<double> received(fabric.ranks());
  std::vector<Flow> flows;
  for (std::uint32_t rank = 0; rank < fabric.ranks(); ++rank, flows.clear()) {
    check_cancelled();
    pattern.into(rank, flows);
    for (const Flow& flow : flows) {
      sent[flow.source] += flow.bytes;
      received[rank] += flow.bytes;
    }
  }
  double longest = 0;
  for (std::uint32_t rank = 0; rank < fabric.ranks(); ++rank) {
    double capacity = 0;
    for (std::uint32_t i = fabric.offsets[fabric.hosts[rank]]; i < fabric.offsets[fabric.hosts[rank] + 1]; ++i)
      capacity += fabric.capacity(fabric.exits[i].link);
    if (capacity > 0) longest = std::max(longest, std::max(sent[rank], received[rank]) / (capacity * bandwidth_Bps));
  }
  return longest;
}

/// From the routes of a few flows spread over the pattern.
double estimated_bytes(const Fabric& fabric, const Pattern& pattern) {
  Router router(fabric);
  double uses = 0;
  double sampled = 0;
  std::vector<Flow> flows;
  for (std::uint32_t rank = 0; rank < fabric.ranks(); rank += fabric.ranks() / 16 + 1, flows.clear()) {
    pattern.into(rank, flows);
    for (std::size_t i = 0; i < flows.size(); i += flows.size() / 16 + 1, ++sampled)
      uses += static_cast<double>(router.route({&flows[i], 1}).size());
  }
  // A use stands in a route, and in its link's growing list.
  return pattern.count * (200 + 3 * sizeof(Use) * uses / std::max(sampled, 1.0));
}

}  // namespace

RoutedFlows route_flows(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps) {
  require_memory(text_of("{}: simulating the events of {} flows", fabric.name, number_text(pattern.count)),
                 estimated_bytes(fabric, pattern), 0.8 * usable_memory());
  RoutedFlows routed;
  for (const std::uint32_t rank : in_routing_order(fabric)) pattern.into(rank, routed.flows);
  Router router(fabric);
  routed.routes.reserve(routed.flows.size());
  for (const Flow& flow : routed.flows) {
    check_cancelled_at(routed.routes.size());
    routed.routes.push_back(router.route({&flow, 1}));
  }
  for (std::uint32_t link = 0; link < fabric.exits.size(); ++link)
    routed.capacities_Bps.push_back(fabric.capacity(link) * bandwidth_Bps);
  return routed;
}

void check_flow_count(const Fabric& fabric, const Pattern& pattern) {
  if (pattern.count > most_flows)
    refuse("{}: the pattern has {} flows, and the limit is {}", fabric.name, number_text(pattern.count),
           number_text(most_flows));
}

Result simulate_flows(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps, bool force_events,
                      kernels::Engine& engine) {
  check_flow_count(fabric, pattern);
  Result result;
  if (pattern.equal && !force_events) {
    // The flows on the busiest link keep the least rate from start to end.
    result.link_bytes = count_flows(fabric, pattern, engine);
    for (std::uint32_t link = 0; link < result.link_bytes.size(); ++link) {
      result.link_bytes[link] *= pattern.bytes;
      result.time_s = std::max(result.time_s, result.link_bytes[link] / (fabric.capacity(link) * bandwidth_Bps));
    }
    result.time_s += pattern.start_s;
  } else {
    const RoutedFlows routed = route_flows(fabric, pattern, bandwidth_Bps);
    for (const double end_s : run_events(routed, [&](double share) { engine.progress(fabric.name, share); }))
      result.time_s = std::max(result.time_s, end_s);
    result.link_bytes.resize(fabric.exits.size());
    for (std::size_t i = 0; i < routed.flows.size(); ++i) {
      for (const auto& [link, share] : routed.routes[i]) result.link_bytes[link] += share * routed.flows[i].bytes;
    }
  }
  result.ideal_s = ideal_time_s(fabric, pattern, bandwidth_Bps);
  return result;
}

}  // namespace tailbound::traffic
