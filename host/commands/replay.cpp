#include "host/commands/groups/fabric_parameters.hpp"
#include "host/commands/groups/machine_parameters.hpp"
#include "host/commands/groups/noise_parameters.hpp"
#include "host/commands/groups/packet_parameters.hpp"
#include "host/commands/groups/timeline_file.hpp"
#include "host/packets/settings.hpp"
#include "host/replay/step_timeline.hpp"
#include "host/replay/workload.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/strings.hpp"
#include "support/text/lists.hpp"
#include "tailbound/rows.hpp"

namespace tailbound::commands {
namespace {

const std::vector<std::string> replay_network_names{"flows", "packets"};

const Routings& replay_routings() {
  static const Routings routings{
      {Routing::ecmp, Routing::spray, Routing::minimal, Routing::valiant, Routing::adaptive, Routing::tables,
       Routing::dmodk},
      "the paths: ecmp, spray, minimal, tables or dmodk, as in the commands flows and packets; valiant "
      "for flows; or adaptive for packets",
      packet_routings().other_default};
  return routings;
}

struct ReplayCase {
  const ReplayModel& model;
  const ReplayResult& result;
};

const Columns<ReplayCase>& replay_input_columns() {
  using Case = const ReplayCase&;
  static const Columns<ReplayCase> columns{
      {"workload", Input{"workload"}, [](Case c) { return c.model.workload.name(); }},
      {"ranks", Input{"ranks"}, [](Case c) { return c.result.ranks; }},
      {"network", Input{"network"},
       [](Case c) { return c.model.fabric ? replay_network_names[c.model.packets ? 1 : 0] : "formula"; }},
      {"latency_s", Input{"latency"}, [](Case c) { return only_if(!c.model.machine, c.model.latency_s); }},
      {"bandwidth_Bps", Input{"bandwidth"}, [](Case c) { return only_if(!c.model.machine, c.result.bandwidth_Bps); }},
      {"nvlink_Bps", Input{"nvlink"}, [](Case c) { return IfGiven{c.model.nvlink_Bps}; }},
      {"ranks_per_node", Input{"ranks_per_node"}, [](Case c) { return IfGiven{c.model.ranks_per_node}; }},
      {"tolerance", Input{"tolerance"}, [](Case c) { return only_if(c.model.tolerance > 0, c.model.tolerance); }}};
  return columns;
}

/// A group's name is a user's text, so only its letters and digits go into a column's name.
Row exposed_by_group(const ReplayResult& result) {
  std::map<std::string, double> times_s;
  for (const ExposedTime& exposed : result.exposed) {
    std::string name = lower(exposed.group);
    std::ranges::replace_if(
        name, [](char c) { return !is_letter(c) && !is_digit(c); }, '_');
    times_s["exposed_" + name + "_s"] += exposed.time_s;
  }
  Row row;
  for (const auto& [column, time_s] : times_s) row.push_back({column, time_s});
  return row;
}

const Columns<ReplayResult>& replay_result_columns() {
  using Result = const ReplayResult&;
  static const Columns<ReplayResult> columns{
      {"compute_s", "The GPU time of the rank that computes most, without noise", &ReplayResult::compute_s},
      {"comm_s", "The time of that rank's collectives and sends, hidden or not, without any wait for other ranks",
       &ReplayResult::comm_s},
      {"exposed_s", "The time in which that rank does not compute, without noise or the bubble",
       &ReplayResult::exposed_s},
      {"bubble_s", "The pipeline's bubble, by SimAI's formula, and the transfers between stages that lie in it",
       &ReplayResult::bubble_s},
      {"step_s", "The time of a step: the sum of compute_s, exposed_s and bubble_s, or under noise the mean",
       [](Result r) { return r.step_s.value; }},
      {"exposed_*",
       "The part of exposed_s that waits for one group: tp, ep, dp or dp_ep; in a trace, world, pg_NAME, send or cpu; "
       "or for other_ranks to end",
       exposed_by_group},
      {"tasks", "The tasks of all the ranks in a step", &ReplayResult::tasks}};
  return columns;
}

const Columns<ReplayResult>& replay_noise_columns() {
  using Result = const ReplayResult&;
  static const Columns<ReplayResult> columns{
      {"steps", Input{"steps"}, &ReplayResult::steps},
      {"step_lo_s", "Under noise: the lower end of the mean step's 95% interval",
       [](Result r) { return r.step_s.low; }},
      {"step_hi_s", "The upper end of that interval", [](Result r) { return r.step_s.high; }},
      {"step_p50_s", "The median step", &ReplayResult::p50_s},
      {"step_p99_s", "The 99th percentile of the step time; empty for fewer than 100 steps", &ReplayResult::p99_s},
      {"ideal_s", "The time of a step without noise", &ReplayResult::ideal_s},
      {"straggler_s", "What noise adds to that", [](Result r) { return r.step_s.value - r.ideal_s; }},
      {"loss", "The share of the time lost to stragglers", [](Result r) { return 1 - r.ideal_s / r.step_s.value; }}};
  return columns;
}

/// Copies of each model, with every combination of a group of parameters.
template <class Value, class Apply>
void vary(std::vector<ReplayModel>& models, const std::vector<Value>& values, const Apply& apply) {
  limit_combinations("the lists together", static_cast<double>(models.size()) * static_cast<double>(values.size()));
  std::vector<ReplayModel> varied;
  for (const ReplayModel& model : models) {
    for (const Value& value : values) apply(varied.emplace_back(model), value);
  }
  models = std::move(varied);
}

void add_networks(std::vector<ReplayModel>& models, Inputs& inputs) {
  vary(models, given_fabrics(inputs, replay_routings()),
       [](ReplayModel& model, const JobFabric& fabric) { model.fabric = fabric; });
  std::vector<ReplayModel> carried;
  for (const std::size_t network : inputs.all<std::size_t>("network")) {
    std::vector<ReplayModel> some = models;
    if (network == 0) {
      for (ReplayModel& model : some) model.tolerance = inputs.find("tolerance").value_or(0);
    } else {
      vary(some, inputs.sweep("packets"), [&](ReplayModel& model, const Point& point) {
        model.packets = packet_settings_of(model.fabric.value().network, point, inputs);
      });
    }
    carried.insert(carried.end(), some.begin(), some.end());
  }
  models = std::move(carried);
}

std::vector<ReplayModel> replay_models(Inputs& inputs) {
  std::vector<ReplayModel> models(1);
  vary(models, read_workloads(inputs.all<InputFile>("workload"), inputs.context()),
       [](ReplayModel& model, const Workload& workload) { model.workload = workload; });
  const bool has_topology = inputs.given("topology");
  vary(models, inputs.sweep(), [&](ReplayModel& model, const Point& point) {
    model.ranks = point.find<std::int64_t>("ranks");
    model.machine = machine_of(point);
    if (model.machine) return;
    model.bandwidth_Bps = point.find("bandwidth");
    model.latency_s = has_topology || !model.bandwidth_Bps ? point.find("latency").value_or(0) : point.get("latency");
    model.nvlink_Bps = point.find("nvlink");
  });
  if (has_topology) add_networks(models, inputs);
  if (asks_for_noise(inputs)) {
    vary(models, inputs.sweep("noise"), [](ReplayModel& model, const Point& point) {
      model.stragglers = stragglers_of(point);
      model.ranks_per_node = model.stragglers->ranks_per_node;
    });
  } else if (inputs.given("nvlink") && inputs.given("ranks_per_node")) {
    vary(models, inputs.all("ranks_per_node"),
         [](ReplayModel& model, double ranks) { model.ranks_per_node = static_cast<std::int64_t>(ranks); });
  }
  return models;
}

void run_replay(Inputs& inputs, Report& report) {
  Context& context = inputs.context();
  const std::vector<ReplayModel> models = replay_models(inputs);
  for (std::size_t i = models.size(); models.size() > 1 && i-- > 0;) check(models[i], context);
  if (inputs.given("timeline") && models.size() == 1 && !models.front().stragglers) {
    StepTimeline timeline;
    context.begin_part(0, 1);
    report.table.add(row_of(models.front(), replay::evaluate_with_timeline(models.front(), context, &timeline)));
    report.files.push_back({inputs.text("timeline"), chrome_trace(timeline)});
    return;
  }
  add_timeline(models.front(), models.size(), inputs, report);
  for (const ReplayModel& model : models) {
    context.begin_part(report.table.size(), models.size());
    report.table.add(row_of(model, evaluate(model, context)));
  }
}

Parameters replay_parameters() {
  return Parameters{
             input_file("workload",
                        "a text workload of AICB or ASTRA-sim, or Chakra traces, one for each rank, and perhaps "
                        "a JSON file of their groups")
                 .positional()
                 .repeated()
                 .required("a workload is missing: give a text workload, or Chakra traces"),
             numbers("ranks", replay::ranks_domain,
                     "the ranks of the job (default: the workload's all_gpus, or the number of traces)"),
             numbers("latency", domains::duration,
                     "the latency of each round of messages (with `topology`, default 0)"),
             numbers("bandwidth", domains::rate,
                     "the bandwidth of each rank; with `topology`, the speed of a link of capacity 1"),
             numbers("nvlink", domains::rate, "the bandwidth within a node, which has 8 ranks or `ranks_per_node`")
                 .excludes("topology")} +
         optional_machine_parameters({"latency", "nvlink"}) + network_parameters("whose links all the groups share") +
         in_group("fabric", fabric_parameters(replay_routings())) +
         in_group("level",
                  {words("network", replay_network_names, "how the topology carries traffic: flows or packets")
                       .by_default("flows")
                       .needs("topology"),
                   number("tolerance", traffic::tolerance_domain,
                          "for flows: let a change of rates wait for this share of a transfer's time (default 0)")}) +
         in_group("packets", packet_parameters()) +
         in_group("noise", noise_parameters_without_sync() + Parameters{numbers("steps", domains::positive_count,
                                                                                "the steps to simulate under noise")}) +
         Parameters{output_file("timeline", "write one step as a Chrome trace, which Perfetto opens")};
}

}  // namespace

Command replay_command() {
  return {.name = "replay",
          .summary = "The step of a SimAI or ASTRA-sim workload, by formula, flows or packets, and with stragglers",
          .examples = {"workload.txt --ranks 1024 --gpu h100 --noise normal:cv=0.02",
                       "trace.*.et --topology fattree:k=8 --bandwidth 400Gb/s --network flows,packets"},
          .parameters = replay_parameters(),
          .columns = joined({replay_input_columns().infos(),
                             machine_columns().infos(),
                             network_input_columns().infos(),
                             fabric_columns().infos(),
                             packet_setting_columns().infos(),
                             straggler_columns().infos(),
                             replay_result_columns().infos(),
                             replay_noise_columns().infos(),
                             {evidence_column()}}),
          .pictures = {{"step_s",
                        {.title = "Where a step's time goes",
                         .lines = {"compute_s", "exposed_s", "bubble_s", "straggler_s"},
                         .y_label = "seconds",
                         .series = {"workload"},
                         .stacked = true}}},
          .run = run_replay};
}

}  // namespace tailbound::commands

namespace tailbound {

Row row_of(const ReplayModel& model, const ReplayResult& result) {
  using namespace commands;
  Row row = replay_input_columns().row({model, result});
  if (model.machine && result.machine) row = row + machine_columns().row({*model.machine, *result.machine});
  if (model.fabric && result.network)
    row = row + network_input_columns().row({model.fabric->network, *result.network}) +
          fabric_columns().row(packets::completed(*model.fabric, model.packets.value_or(PacketSettings())));
  if (model.fabric && model.packets) {
    PacketSettings used = packets::completed(*model.packets, model.fabric->network);
    used.virtual_channels = result.virtual_channels;
    row = row + packet_setting_columns().row(used);
  }
  if (model.stragglers) row = row + straggler_inputs(*model.stragglers);
  row = row + replay_result_columns().row(result);
  if (model.stragglers) row = row + replay_noise_columns().row(result);
  return with_evidence(row, model.stragglers || model.fabric ? Evidence::simulated : Evidence::computed);
}

}  // namespace tailbound
