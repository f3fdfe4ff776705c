#include "graphs/bounds/all_to_all.hpp"
#include "host/commands/groups/fabric_parameters.hpp"
#include "host/commands/groups/flow_columns.hpp"
#include "host/commands/groups/pattern_parameter.hpp"
#include "host/commands/groups/side_tables.hpp"
#include "host/commands/groups/traffic_sweep.hpp"
#include "host/traffic/simulation.hpp"
#include "tailbound/rows.hpp"

namespace tailbound::commands {
namespace {

const Routings& routings_with_best() {
  static const Routings routings = [] {
    Routings all = flow_routings();
    all.offered.push_back(Routing::best);
    all.help += "; best splits flows over any paths, so that the last ends soonest, and proves how near it is";
    return all;
  }();
  return routings;
}

struct FlowCase {
  const FlowModel& model;
  const FlowResult& result;
};

const Columns<FlowCase>& flow_input_columns() {
  using Case = const FlowCase&;
  static const Columns<FlowCase> columns{
      {"ranks", Input{"ranks"}, [](Case c) { return c.result.ranks; }},
      {"size_bytes", Input{"size"}, [](Case c) { return IfGiven{c.model.size_bytes}; }},
      {"bandwidth_Bps", Input{"bandwidth"}, [](Case c) { return IfGiven{c.model.bandwidth_Bps}; }},
      {"latency_s", Input{"latency"}, [](Case c) { return c.model.latency_s; }},
      {"tolerance", Input{"tolerance"}, [](Case c) { return only_if(c.model.tolerance > 0, c.model.tolerance); }},
      {"bandwidth_Bps", "The file's, if none was given", [](Case c) { return c.result.bandwidth_Bps; }}};
  return columns;
}

const Columns<FlowResult>& flow_result_columns() {
  static const Columns<FlowResult> columns{
      {"flows", "The number of flows", &FlowResult::flows},
      {"time_s",
       "From the first flow's start to the last one's end; with `by_job` or `by_flow`, how long that job or flow takes "
       "from its own start",
       &FlowResult::time_s},
      {"ideal_s", "What the busiest endpoint needs for its own bytes, from their starts", &FlowResult::ideal_s},
      {"slowdown", "The time over the ideal; with `by_job`, over alone_s", &FlowResult::slowdown},
      {"lower_bound_s",
       "The lower bound under any routing: for alltoall, without latency, and with `routing=best` for any traffic",
       [](const FlowResult& r) { return IfGiven{r.lower_bound_s}; }},
      {"gap", "With `routing=best`: the time's excess over that bound, as a share",
       [](const FlowResult& r) { return IfGiven{r.gap}; }},
      {"method", "loads, where the time follows from the busiest link, or events",
       [](const FlowResult& r) { return r.used_events ? "events" : "loads"; }}};
  return columns;
}

const Columns<JobTime>& job_time_columns() {
  static const Columns<JobTime> columns{
      {"job", "With `by_job` or `by_flow`: the job that the file names", &JobTime::job},
      {"flows", "The number of flows", &JobTime::flows},
      {"start_s", "When that flow, or that job's first one, starts", &JobTime::start_s},
      {"time_s", "How long it takes", &JobTime::time_s},
      {"alone_s", "With `by_job`: its time on the same paths, without the other jobs", &JobTime::alone_s},
      {"slowdown", "The time over that",
       [](const JobTime& job) { return job.alone_s > 0 ? Cell(job.time_s / job.alone_s) : Cell(); }}};
  return columns;
}

Row flow_inputs(const FlowModel& model, const FlowResult& result) {
  return network_input_columns().row({model.fabric.network, result.network}) + pattern_columns().row(model) +
         fabric_columns().row(model.fabric) + flow_input_columns().row({model, result});
}

FlowModel flow_model(const Network& network, const Point& point, const Inputs& inputs) {
  FlowModel model{
      .fabric = fabric_of(network, point, routings_with_best()),
      .ranks = point.find<std::int64_t>("ranks"),
      .size_bytes = point.find("size"),
      .bandwidth_Bps = point.find("bandwidth"),
      .latency_s = point.get("latency"),
      .tolerance = point.find("tolerance").value_or(0),
      .force_events = point.get<std::size_t>("method") == 1,
      .finds_bound = inputs.is_shown("lower_bound_s") && !inputs.given("by_flow") && !inputs.given("by_job"),
      .list_cables = inputs.given("links_out"),
      .list_flows = inputs.given("by_flow"),
      .list_jobs = inputs.given("by_job")};
  if (model.fabric.routing == Routing::best) {
    model.gap = point.find("gap");
    model.max_time_s = point.find("max_time");
  }
  apply_pattern(point, model, inputs.context());
  return model;
}

void run_flows(Inputs& inputs, Report& report) {
  const TrafficSweep sweep(inputs);
  Table cables;
  sweep.run(flow_model, [&](const FlowModel& model, const FlowResult& result) {
    const Row which = flow_inputs(model, result);
    if (!model.list_flows && !model.list_jobs) report.table.add(row_of(model, result));
    for (const JobTime& job : result.by_job)
      report.table.add(with_evidence(which + job_time_columns().row(job), Evidence::simulated));
    for (const FlowTime& flow : result.by_flow) {
      check_cancelled_at(report.table.size());
      report.table.add(with_evidence(which + flow_time_columns().row(flow), Evidence::simulated));
    }
    list_cables(result.cables, sweep.rows() > 1 ? which : Row(), cables);
  });
  attach_table(inputs, "links_out", cables, report);
}

}  // namespace

Command flows_command() {
  return {
      .name = "flows",
      .summary = "The time that traffic takes under real routing and placement",
      .examples = {"fattree:k=16 --pattern permutation --size 1GB --bandwidth 400Gb/s --routing ecmp,spray",
                   "torus:8x8 --pattern alltoall --size 1MB --bandwidth 25GB/s --fail-links 2 --trials 3"},
      .parameters =
          network_parameters() + fabric_parameters(routings_with_best()) + traffic_parameters() +
          Parameters{
              numbers("latency", domains::duration, "the latency of one message").by_default("0"),
              word("method", {"auto", "events"},
                   "how the time is found: auto, or events to simulate every start and end even for equal flows")
                  .by_default("auto"),
              numbers("tolerance", traffic::tolerance_domain,
                      "let a change of rates wait for this share of the time of the flows that it touches, such as 1%, "
                      "which keeps many overlapping flows quick (default 0)"),
              number("gap", graphs::gap_domain,
                     "improve the best routing and its lower bound until they are this close (default: towards 1%, "
                     "within a fixed amount of work)"),
              number("max_time", domains::positive_duration,
                     "stop improving the best routing and its lower bound after this long; both still hold"),
              toggle("by_job", "give a row for each job of the file").excludes("by_flow"),
              toggle("by_flow", "give a row for each flow"), links_out_parameter()},
      .columns = joined({network_input_columns().infos(),
                         pattern_columns().infos(),
                         fabric_columns().infos(),
                         flow_input_columns().infos(),
                         flow_result_columns().infos(),
                         job_time_columns().infos(),
                         flow_time_columns().infos(),
                         {evidence_column()}}),
      .pictures = {flow_times_picture(),
                   {"alone_s",
                    {.title = "Each job's time, together and alone",
                     .lines = {"time_s", "alone_s"},
                     .y_label = "seconds",
                     .series = {"job"}}},
                   {"slowdown", {.title = "Time over the ideal", .lines = {"slowdown"}, .y_label = "slowdown"}}},
      .uses_backend = true,
      .run = run_flows};
}

}  // namespace tailbound::commands

namespace tailbound {

Row row_of(const FlowModel& model, const FlowResult& result) {
  return with_evidence(commands::flow_inputs(model, result) + commands::flow_result_columns().row(result),
                       result.gap ? commands::Evidence::computed : commands::Evidence::simulated);
}

}  // namespace tailbound
