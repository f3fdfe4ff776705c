#include "host/traffic/fabric_loads.hpp"

#include <deque>

#include "host/traffic/placed_flows.hpp"

namespace tailbound::traffic {

std::shared_ptr<FabricLoads> FabricLoads::of(const JobFabric& job, std::int64_t ranks, Context& context) {
  constexpr std::size_t most_kept = 256;
  auto& kept = context.runtime().cache<std::deque<std::shared_ptr<FabricLoads>>>();
  auto same = std::ranges::find_if(kept, [&](const std::shared_ptr<FabricLoads>& loads) {
    const JobFabric& other = loads->job_;
    return other.network.definition() == job.network.definition() && other.routing == job.routing &&
           other.placement == job.placement && other.qps == job.qps && other.routes == job.routes;
  });
  if (same == kept.end()) {
    check_routing(routing_of(job));
    const PlacedJob placed = place_job(job, ranks, 1, context);
    if (kept.size() == most_kept) kept.pop_front();
    same = kept.insert(kept.end(),
                       std::make_shared<FabricLoads>(job, FabricFacts(placed.drawn->summary, placed.fabric.nvlink)));
  }
  const NetworkSummary& network = (*same)->facts.network;
  check_room(network.name, network.census.endpoints.to_double(), static_cast<double>(ranks));
  return *same;
}

double FabricLoads::load(const JobCollective& collective, Context& context) {
  if (const auto known = loads_.find(collective); known != loads_.end()) return known->second;
  const PlacedJob placed = place_job(job_, collective.ranks, 1, context, collective.node_gpus);
  const Fabric& fabric = placed.fabric;
  const RankGroups groups{fabric.ranks(), static_cast<std::uint32_t>(collective.group.ranks),
                          static_cast<std::uint32_t>(collective.group.stride)};
  const Pattern pattern =
      collective_pattern(fabric, collective.shape, groups, [](std::uint32_t /*size*/) { return 1; });
  return loads_[collective] = simulate_flows(fabric, pattern, {.bandwidth_Bps = 1}, context).time_s;
}

}  // namespace tailbound::traffic
