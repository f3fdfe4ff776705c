#include "graphs/bounds/bounds.hpp"
#include "graphs/distances/distances.hpp"
#include "graphs/names.hpp"
#include "graphs/network_case.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/format.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound {
namespace {

/// The lower bound of all-to-all among the placed ranks, in message times. It keeps the last one, as trials and sizes
/// often repeat it.
class JobBound {
 public:
  double of(const graphs::NetworkCase& network, const traffic::Fabric& fabric, kernels::Engine& engine) {
    const Census& census = network.summary.census;
    const bool all_endpoints = census.endpoints == fabric.ranks();
    if (const graphs::Formulas* formulas = network.definition.formulas(); all_endpoints && formulas != nullptr)
      return all_to_all_bounds(census, formulas->distances, census.links.to_double(), formulas->cuts).lower;
    graphs::Graph cables = network.built->cables;
    choose_endpoints(cables, fabric.hosts, mention("ranks"));
    if (cables.roles == last_.roles && cables.links == last_.links) return bound_;
    graphs::BuiltNetwork job(std::move(cables));
    const graphs::WeightedGraph& graph = job.collapsed.graph;
    const graphs::CutFacts cuts =
        search_network(job, all_endpoints ? network.symmetry : std::nullopt, false, engine).cuts;
    bound_ = all_to_all_bounds(take_census(job.cables, graph), sweep_distances(graph, engine, fabric.name),
                               job.cables.total_capacity(), cuts)
                 .lower;
    last_ = std::move(job.cables);
    return bound_;
  }

 private:
  graphs::Graph last_;
  double bound_ = 0;
};

traffic::Pattern listed_pattern(const TransferList& list, std::uint32_t ranks) {
  if (list.transfers.empty()) refuse("{}: there are no flows", list.name);
  const Domain rank_domain{.unit = Unit::count, .high = ranks - 1.0};
  const std::string a_rank = list.name + ", a rank";
  std::vector<traffic::Flow> flows;
  for (const Transfer& transfer : list.transfers) {
    check_quantity(a_rank, static_cast<double>(transfer.source), rank_domain);
    check_quantity(a_rank, static_cast<double>(transfer.destination), rank_domain);
    check_quantity(list.name, transfer.bytes, domains::size);
    check_quantity(list.name, transfer.start_s, domains::duration);
    if (transfer.source == transfer.destination)
      refuse("{}: a flow goes from rank {} to itself", list.name, transfer.source);
    flows.push_back({.number = static_cast<std::uint32_t>(flows.size()),
                     .source = static_cast<std::uint32_t>(transfer.source),
                     .destination = static_cast<std::uint32_t>(transfer.destination),
                     .bytes = transfer.bytes,
                     .start_s = transfer.start_s});
  }
  return traffic::listed(std::move(flows));
}

traffic::Pattern ring_pattern(const RingAllReduceTraffic& rings, std::uint32_t ranks, double size) {
  const Domain within_job{.unit = Unit::count, .low = 1, .high = static_cast<double>(ranks)};
  check_field("ring_ranks", rings.ring_ranks, within_job);
  check_field("stride", rings.stride, within_job);
  const std::int64_t length = rings.ring_ranks.value_or(ranks);
  if (ranks % (length * rings.stride) != 0)
    refuse("`ring_ranks={}` times `stride={}` does not divide the {} ranks", length, rings.stride, ranks);
  return traffic::rings(ranks, length, rings.stride, size);
}

traffic::Pattern pattern_of(const FlowModel& model, const traffic::Fabric& fabric) {
  if (const auto* list = std::get_if<TransferList>(&model.pattern)) {
    if (model.size_bytes) refuse("`size` does not go with {}, whose flows have their own sizes", list->name);
    return listed_pattern(*list, fabric.ranks());
  }
  if (!model.size_bytes) refuse("`size` is missing: give {}", example_of(Unit::bytes));
  if (const auto* rings = std::get_if<RingAllReduceTraffic>(&model.pattern))
    return ring_pattern(*rings, fabric.ranks(), *model.size_bytes);
  if (std::holds_alternative<AllToAllTraffic>(model.pattern))
    return traffic::all_to_all(fabric.ranks(), *model.size_bytes);
  return traffic::permutation(fabric.ranks(), *model.size_bytes, fabric.stream);
}

/// The seconds for which each cable's busier direction is needed.
std::vector<double> busy_seconds(const traffic::Fabric& fabric, const traffic::Result& result, double bandwidth_Bps) {
  std::vector<double> seconds;
  for (std::uint32_t link = 0; link < result.link_bytes.size(); link += 2)
    seconds.push_back(std::max(result.link_bytes[link], result.link_bytes[link + 1]) /
                      (fabric.capacity(link) * bandwidth_Bps));
  return seconds;
}

/// A model, checked and ready to simulate.
struct PlacedFlows {
  std::shared_ptr<const graphs::NetworkCase> drawn;
  double bandwidth_Bps;
  traffic::Fabric fabric;
  traffic::Pattern pattern;
};

PlacedFlows place_flows(const FlowModel& model, kernels::Engine& engine) {
  check_field("ranks", model.ranks, domains::positive_count);
  check_field("size", model.size_bytes, domains::size);
  check_field("bandwidth", model.bandwidth_Bps, domains::rate);
  check_field("latency", model.latency_s, domains::duration);
  const auto drawn = case_of(model.fabric.network, graphs::Need::graph, engine);
  const NetworkSummary& summary = drawn->summary;
  const std::optional<double> bandwidth = model.bandwidth_Bps ? model.bandwidth_Bps : summary.unit_Bps;
  if (!bandwidth) refuse("`bandwidth` is missing, and {} gives no link speeds", summary.name);
  const double ranks = model.ranks ? static_cast<double>(*model.ranks) : summary.census.endpoints.to_double();
  traffic::Fabric fabric(*drawn->built, model.fabric.routing, model.fabric.placement, ranks, drawn->stream,
                         summary.name);
  traffic::Pattern pattern = pattern_of(model, fabric);
  check_flow_count(fabric, pattern);
  return {drawn, *bandwidth, std::move(fabric), std::move(pattern)};
}

}  // namespace

void check(const FlowModel& model, Context& context) {
  const auto call = context.engine().enter();
  const PlacedFlows placed = place_flows(model, context.engine());
  // Only routing them shows whether any flow has to cross from one part of a network to another.
  if (placed.drawn->summary.census.components != 1)
    static_cast<void>(simulate_flows(placed.fabric, placed.pattern, placed.bandwidth_Bps, false, context.engine()));
}

FlowResult evaluate(const FlowModel& model, Context& context) {
  kernels::Engine& engine = context.engine();
  const auto call = engine.enter();
  const auto [drawn, bandwidth, fabric, pattern] = place_flows(model, engine);
  const traffic::Result simulated = simulate_flows(fabric, pattern, bandwidth, model.force_events, engine);
  const double latency_s = pattern.count == 0 ? 0 : pattern.latencies * model.latency_s;
  FlowResult result{.network = drawn->summary,
                    .ranks = fabric.ranks(),
                    .bandwidth_Bps = bandwidth,
                    .flows = pattern.count,
                    .time_s = simulated.time_s + latency_s,
                    .ideal_s = simulated.ideal_s + latency_s,
                    .used_events = model.force_events || !pattern.equal};
  if (result.ideal_s > 0) result.slowdown = result.time_s / result.ideal_s;
  if (std::holds_alternative<AllToAllTraffic>(model.pattern))
    result.lower_bound_s = engine.cache<JobBound>().of(*drawn, fabric, engine) * pattern.bytes / bandwidth;
  if (model.list_cables) result.cables = by_load(drawn->built->cables, busy_seconds(fabric, simulated, bandwidth));
  return result;
}

}  // namespace tailbound
