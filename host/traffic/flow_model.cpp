#include "graphs/bounds/all_to_all.hpp"
#include "graphs/distances/distances.hpp"
#include "graphs/names.hpp"
#include "graphs/network_case.hpp"
#include "host/traffic/ideal_time.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/base/name_index.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound {
namespace {

/// The lower bound of all-to-all among the placed ranks, in message times. It keeps the last one, as trials and sizes
/// often repeat it.
class JobBound {
 public:
  double of(const graphs::NetworkCase& network, const traffic::Fabric& fabric, kernels::Engine& engine) {
    const bool all_endpoints = network.summary.census.endpoints == fabric.ranks();
    if (all_endpoints && network.definition.formulas() != nullptr) return all_to_all_lower_bound(network, engine);
    graphs::Graph cables = network.built->cables;
    choose_endpoints(cables, fabric.hosts, mention("ranks"));
    if (cables.roles == last_.roles && cables.links == last_.links && cables.hosts_forward == last_.hosts_forward)
      return bound_;
    graphs::NetworkCase job{.built = graphs::BuiltNetwork(std::move(cables)),
                            .symmetry = all_endpoints ? network.symmetry : std::nullopt,
                            .summary = network.summary};
    job.summary.census = take_census(job.built->cables, job.built->collapsed.graph);
    bound_ = all_to_all_lower_bound(job, engine);
    last_ = std::move(job.built->cables);
    return bound_;
  }

 private:
  graphs::Graph last_;
  double bound_ = 0;
};

std::string job_of(const FlowModel& model, const traffic::Flow& flow) {
  const auto* list = std::get_if<TransferList>(&model.pattern);
  return list == nullptr ? "" : list->transfers[flow.number].job;
}

std::vector<FlowTime> times_by_flow(const FlowModel& model, const graphs::Graph& cables,
                                    const traffic::Result& simulated, double latency_s) {
  std::vector<std::string> names;
  for (graphs::Vertex vertex = 0; vertex < cables.vertices(); ++vertex) {
    if (cables.roles[vertex] == graphs::Role::endpoint) names.push_back(cables.name(vertex));
  }
  std::vector<FlowTime> times;
  for (const auto& [flow, end_s] : simulated.ended) {
    times.push_back({.source = names[flow.source],
                     .destination = names[flow.destination],
                     .job = job_of(model, flow),
                     .bytes = flow.bytes,
                     .start_s = flow.start_s,
                     .time_s = end_s - flow.start_s + latency_s});
  }
  return times;
}

/// In the order of their first flows in the list.
std::vector<JobTime> times_by_job(const FlowModel& model, const traffic::Fabric& fabric,
                                  const traffic::Result& simulated, const traffic::SimulationOptions& options,
                                  double latency_s, kernels::Engine& engine) {
  NameIndex names;
  std::vector<std::vector<traffic::EndedFlow>> jobs;
  for (const traffic::EndedFlow& ended : simulated.ended) {
    const std::string name = job_of(model, ended.flow);
    names.add(name);
    jobs.resize(names.names().size());
    jobs[*names.find(name)].push_back(ended);
  }
  std::vector<JobTime> times;
  for (const std::vector<traffic::EndedFlow>& job : jobs) {
    std::vector<traffic::Flow> flows(job.size());
    std::ranges::transform(job, flows.begin(), &traffic::EndedFlow::flow);
    const double start_s = std::ranges::min(flows, {}, &traffic::Flow::start_s).start_s;
    const double end_s = std::ranges::max(job, {}, &traffic::EndedFlow::end_s).end_s;
    const double alone_s =
        jobs.size() == 1 ? end_s : simulate_flows(fabric, traffic::listed(flows), options, engine).time_s;
    times.push_back({.job = job_of(model, flows.front()),
                     .flows = static_cast<double>(flows.size()),
                     .start_s = start_s,
                     .time_s = end_s - start_s + latency_s,
                     .alone_s = alone_s - start_s + latency_s});
  }
  return times;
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
  traffic::SimulationOptions options;
  traffic::Fabric fabric;
  traffic::Pattern pattern;
};

PlacedFlows place_flows(const FlowModel& model, kernels::Engine& engine) {
  check_field("ranks", model.ranks, domains::positive_count);
  check_field("size", model.size_bytes, domains::size);
  check_field("bandwidth", model.bandwidth_Bps, domains::rate);
  check_field("latency", model.latency_s, domains::duration);
  check_field("qps", model.fabric.qps, traffic::qps_domain);
  check_field("tolerance", model.tolerance, traffic::tolerance_domain);
  const auto drawn = case_of(model.fabric.network, graphs::Need::graph, engine);
  const NetworkSummary& summary = drawn->summary;
  const std::optional<double> bandwidth = model.bandwidth_Bps ? model.bandwidth_Bps : summary.unit_Bps;
  if (!bandwidth) refuse("`bandwidth` is missing, and {} gives no link speeds", summary.name);
  const double ranks = model.ranks ? static_cast<double>(*model.ranks) : summary.census.endpoints.to_double();
  traffic::Fabric fabric(*drawn->built, model.fabric, ranks, drawn->stream, summary.name);
  traffic::Pattern pattern = traffic::pattern_of(model, fabric.ranks(), fabric.stream);
  const traffic::SimulationOptions options{.bandwidth_Bps = *bandwidth,
                                           .force_events = model.force_events || model.list_flows || model.list_jobs,
                                           .tolerance = model.tolerance};
  check_flow_count(fabric, pattern, options.force_events);
  // Each becomes a row of text, too.
  if (model.list_flows) require_memory(text_of("a list of {} flows", number_text(pattern.count)), 2000 * pattern.count);
  return {drawn, options, std::move(fabric), std::move(pattern)};
}

}  // namespace

void check(const FlowModel& model, Context& context) {
  const auto call = context.engine().enter();
  const PlacedFlows placed = place_flows(model, context.engine());
  // Only routing them shows whether any flow has to cross from one part of a network to another.
  if (placed.drawn->summary.census.components != 1)
    static_cast<void>(simulate_flows(placed.fabric, placed.pattern,
                                     {placed.options.bandwidth_Bps, false, model.tolerance}, context.engine()));
}

FlowResult evaluate(const FlowModel& model, Context& context) {
  kernels::Engine& engine = context.engine();
  const auto call = engine.enter();
  const auto [drawn, options, fabric, pattern] = place_flows(model, engine);
  const double bandwidth = options.bandwidth_Bps;
  const traffic::Result simulated = simulate_flows(fabric, pattern, options, engine);
  if (pattern.count == 0 && fabric.ranks() > 1)
    engine.warnings().add("no-flows", text_of("`pattern` makes no flow among these {} ranks", fabric.ranks()));
  const double latency_s = pattern.count == 0 ? 0 : pattern.latencies * model.latency_s;
  FlowResult result{.network = drawn->summary,
                    .ranks = fabric.ranks(),
                    .bandwidth_Bps = bandwidth,
                    .flows = pattern.count,
                    .time_s = simulated.time_s + latency_s,
                    .ideal_s = ideal_time_s(fabric, pattern, bandwidth) + latency_s,
                    .used_events = options.force_events || !pattern.equal};
  if (result.ideal_s > 0) result.slowdown = result.time_s / result.ideal_s;
  if (pattern.exchanges && !model.group && pattern.exchanges->stride == 1)
    result.lower_bound_s = engine.cache<JobBound>().of(*drawn, fabric, engine) * pattern.bytes / bandwidth;
  if (model.list_cables) result.cables = by_load(drawn->built->cables, busy_seconds(fabric, simulated, bandwidth));
  if (model.list_flows) result.by_flow = times_by_flow(model, drawn->built->cables, simulated, latency_s);
  if (model.list_jobs) result.by_job = times_by_job(model, fabric, simulated, options, latency_s, engine);
  return result;
}

}  // namespace tailbound
