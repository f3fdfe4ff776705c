#include <unistd.h>

#include "host/commands/network_parameters.hpp"
#include "kernels/engine.hpp"
#include "support/base/strings.hpp"
#include "support/text/lists.hpp"
#include "tailbound/rows.hpp"

namespace tailbound::commands {
namespace {

/// By the order of `Traffic`.
const std::vector<std::string> pattern_names{"alltoall", "permutation", "ring-allreduce"};

/// A named pattern, or a file of flows, which means something else on each network.
using PatternSource = std::variant<Traffic, InputFile>;

Values pattern_values(const Argument& argument, const Inputs& inputs) {
  const std::string& name = argument.text;
  const bool is_path = name == "-" || name.find_first_of("./") != std::string::npos || access(name.c_str(), F_OK) == 0;
  if (!file_of(argument).contents && (!is_path || std::ranges::count(pattern_names, name) > 0)) {
    const std::string chosen = choose(text_of("`pattern` (or a file)"), name, pattern_names);
    if (chosen == "alltoall") return {PatternSource(AllToAllTraffic())};
    return {chosen == "permutation" ? PatternSource(PermutationTraffic()) : PatternSource(RingAllReduceTraffic())};
  }
  if (inputs.given("size"))
    refuse("`pattern={}` and `size` do not go together, as a file's flows have their own sizes", printable(name));
  // It is read once, since standard input can be.
  TextFile file = inputs.context().engine().read(file_of(argument));
  return {PatternSource(InputFile{file.name, std::make_shared<const std::string>(std::move(file.text))})};
}

struct FlowCase {
  const FlowModel& model;
  const FlowResult& result;
};

const Columns<Traffic>& pattern_columns() {
  static const Columns<Traffic> columns{{"pattern", Input{"pattern"}, [](const Traffic& pattern) {
                                           const auto* list = std::get_if<TransferList>(&pattern);
                                           return list != nullptr ? list->name : pattern_names[pattern.index()];
                                         }}};
  return columns;
}

const Columns<FlowCase>& flow_input_columns() {
  using Case = const FlowCase&;
  static const Columns<FlowCase> columns{
      {"ranks", Input{"ranks"}, [](Case c) { return c.result.ranks; }},
      {"size_bytes", Input{"size"}, [](Case c) { return IfGiven{c.model.size_bytes}; }},
      {"bandwidth_Bps", Input{"bandwidth"}, [](Case c) { return IfGiven{c.model.bandwidth_Bps}; }},
      {"latency_s", Input{"latency"}, [](Case c) { return c.model.latency_s; }},
      {"bandwidth_Bps", "The file's, if none was given", [](Case c) { return c.result.bandwidth_Bps; }}};
  return columns;
}

const Columns<FlowResult>& flow_result_columns() {
  static const Columns<FlowResult> columns{
      {"flows", "The number of flows", &FlowResult::flows},
      {"time_s", "When the last flow ends", &FlowResult::time_s},
      {"ideal_s", "What the busiest endpoint needs for its own bytes", &FlowResult::ideal_s},
      {"slowdown", "The time over the ideal", &FlowResult::slowdown},
      {"lower_bound_s", "For alltoall: the lower bound under any routing",
       [](const FlowResult& r) { return IfGiven{r.lower_bound_s}; }},
      {"method", "loads, where the time follows from the busiest link, or events",
       [](const FlowResult& r) { return r.used_events ? "events" : "loads"; }}};
  return columns;
}

Row flow_inputs(const FlowModel& model, const FlowResult& result) {
  return network_input_columns().row({model.fabric.network, result.network}) + pattern_columns().row(model.pattern) +
         fabric_columns().row(model.fabric) + flow_input_columns().row({model, result});
}

FlowModel flow_model(const Network& network, const Point& point, Context& context) {
  FlowModel model{.fabric = fabric_of(network, point),
                  .ranks = point.find<std::int64_t>("ranks"),
                  .size_bytes = point.find("size"),
                  .bandwidth_Bps = point.find("bandwidth"),
                  .latency_s = point.get("latency"),
                  .force_events = point.get<std::size_t>("method") == 1,
                  .list_cables = !point.text("links_out").empty()};
  const auto source = point.get<PatternSource>("pattern");
  const auto* file = std::get_if<InputFile>(&source);
  model.pattern = file != nullptr ? read_transfers(*file, network, context, model.ranks) : std::get<Traffic>(source);
  return model;
}

void run_flows(Inputs& inputs, Report& report) {
  Context& context = inputs.context();
  const std::vector<Point> points = inputs.sweep();
  const std::vector<Network> networks =
      given_networks(inputs, [](const Network& /*network*/) { return graphs::Need::graph; });
  const std::size_t rows = networks.size() * points.size();
  limit_combinations("the lists together", static_cast<double>(rows));
  check_cable_list(inputs, networks, points.size());
  for (auto network = networks.rbegin(); rows > 1 && network != networks.rend(); ++network) {
    for (const Point& point : points) check(flow_model(*network, point, context), context);
  }
  Table cables;
  for (const Network& network : networks) {
    for (const Point& point : points) {
      context.begin_part(report.table.size(), rows);
      const FlowModel model = flow_model(network, point, context);
      const FlowResult result = evaluate(model, context);
      report.table.add(row_of(model, result));
      list_cables(result.cables, rows > 1 ? flow_inputs(model, result) : Row(), cables);
    }
  }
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
          network_parameters() + fabric_parameters() +
          Parameters{custom("pattern", ParameterKind::single, "NAME", pattern_values,
                            "alltoall, ring-allreduce, permutation, or a file with a table of source, destination, "
                            "bytes and perhaps start_s")
                         .taking(ParameterData::file)
                         .required("`pattern` is missing: alltoall, ring-allreduce, permutation or a file"),
                     numbers("ranks", domains::positive_count, "the ranks of the job (default: one on every endpoint)"),
                     numbers("size", domains::size, "the size of one message, or of a ring's buffer"),
                     numbers("bandwidth", domains::rate, "the speed of a link of capacity 1 (default: the file's)"),
                     numbers("latency", domains::duration, "the latency of one message").by_default("0"),
                     word("method", {"auto", "events"}, "auto, or events to simulate them even for equal flows")
                         .by_default("auto"),
                     links_out_parameter()},
      .columns = joined({network_input_columns().infos(),
                         pattern_columns().infos(),
                         fabric_columns().infos(),
                         flow_input_columns().infos(),
                         flow_result_columns().infos(),
                         {evidence_column()}}),
      .pictures = {{"slowdown", {.title = "Time over the ideal", .lines = {"slowdown"}, .y_label = "slowdown"}}},
      .uses_backend = true,
      .forces_kernel = "the bound of `pattern=alltoall`",
      .run = run_flows};
}

}  // namespace tailbound::commands

namespace tailbound {

Row row_of(const FlowModel& model, const FlowResult& result) {
  return with_evidence(commands::flow_inputs(model, result) + commands::flow_result_columns().row(result),
                       commands::Evidence::simulated);
}

}  // namespace tailbound
