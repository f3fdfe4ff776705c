#include <array>
#include <span>

#include "host/commands/groups/fabric_parameters.hpp"
#include "host/commands/groups/flow_columns.hpp"
#include "host/commands/groups/packet_parameters.hpp"
#include "host/commands/groups/pattern_parameter.hpp"
#include "host/commands/groups/side_tables.hpp"
#include "host/commands/groups/traffic_sweep.hpp"
#include "host/packets/settings.hpp"
#include "tailbound/rows.hpp"

namespace tailbound::commands {
namespace {

struct PacketCase {
  const FlowModel& traffic;
  const PacketResult& result;
};

const Columns<PacketCase>& packet_input_columns() {
  using Case = const PacketCase&;
  static const Columns<PacketCase> columns{
      {"ranks", Input{"ranks"}, [](Case c) { return c.result.ranks; }},
      {"size_bytes", Input{"size"}, [](Case c) { return IfGiven{c.traffic.size_bytes}; }},
      {"bandwidth_Bps", Input{"bandwidth"}, [](Case c) { return c.result.bandwidth_Bps; }}};
  return columns;
}

const Columns<PortCounts>& port_count_columns() {
  static const Columns<PortCounts> columns{
      {"peak_queue_bytes", "The most that waited in any one output queue", &PortCounts::peak_queue_bytes},
      {"pauses", "The pause frames that were sent, without the resumes", &PortCounts::pauses},
      {"paused_s", "The time for which links were paused on any channel, added up over the links",
       &PortCounts::paused_s},
      {"marks", "The data packets that were marked", &PortCounts::marks},
      {"drops", "The packets that found a buffer full", &PortCounts::drops},
      {"trims", "The data packets that found a queue full, and went on as a header alone", &PortCounts::trims}};
  return columns;
}

const Columns<PacketResult>& packet_time_columns() {
  static const Columns<PacketResult> columns{
      {"flows", "The number of flows", &PacketResult::flows},
      {"time_s",
       "From the first flow's start until the last sender has its last acknowledgement, or inf if one never has; with "
       "`by_flow`, how long that flow "
       "takes from its own start",
       &PacketResult::time_s},
      {"ideal_s", "What the busiest endpoint needs for its own bytes on its own NIC, without headers or latency",
       &PacketResult::ideal_s},
      {"flow_model_s", "The time that the command flows gives on the same paths, without headers or latency",
       &PacketResult::flow_model_s},
      {"slowdown", "The time over the ideal; with `by_flow`, over alone_s", &PacketResult::slowdown},
      {"fct_p50_s", "The median of the flows' completion times", &PacketResult::fct_p50_s},
      {"fct_p99_s", "Their 99th percentile", &PacketResult::fct_p99_s}};
  return columns;
}

const Columns<PacketResult>& packet_status_columns() {
  static const Columns<PacketResult> columns{
      {"retransmits", "The data packets that were sent again", &PacketResult::retransmits},
      {"unfinished", "The flows that did not end", &PacketResult::unfinished},
      {"status", "done; deadlock, if flows remain and no packet can move; or stalled, if a sender gave up",
       [](const PacketResult& r) {
         return std::array{"done", "deadlock", "stalled"}[static_cast<std::size_t>(r.status)];
       }},
      {"packet_hops", "The data packets and acknowledgements, counted on every link that they cross",
       [](const PacketResult& r) { return r.counts.packet_hops; }}};
  return columns;
}

const Columns<PacketFlowTime>& packet_flow_columns() {
  static const Columns<PacketFlowTime> columns{
      {"alone_s", "With `by_flow`: the time of a flow that keeps to one path, without other traffic or a window",
       &PacketFlowTime::alone_s},
      {"slowdown", "The time over that",
       [](const PacketFlowTime& f) { return f.alone_s ? Cell(f.flow.time_s / *f.alone_s) : Cell(); }},
      {"retransmits", "Its packets that were sent again", &PacketFlowTime::retransmits}};
  return columns;
}

struct QueuePoint {
  const QueueHistory& queue;
  double at_s;
  double bytes;
};

const Columns<QueuePoint>& queue_columns() {
  static const Columns<QueuePoint> columns{
      {"queue", "In `queues_out` and the plot: the node that has the queue, and the one that it sends to",
       [](const QueuePoint& point) { return point.queue.from + " to " + point.queue.to; }},
      {"at_s", "There too: the time", &QueuePoint::at_s},
      {"queue_bytes", "There too: what the queue holds", &QueuePoint::bytes}};
  return columns;
}

Row packet_inputs(const PacketModel& model, const PacketResult& result) {
  const FlowModel& traffic = model.traffic;
  PacketSettings used = packets::completed(model.settings, traffic.fabric.network);
  used.link_latency_s = result.link_latency_s;
  used.mtu_bytes = result.mtu_bytes;
  if (result.buffer_bytes > 0) used.buffer_bytes = result.buffer_bytes;
  used.virtual_channels = result.virtual_channels;
  return network_input_columns().row({traffic.fabric.network, result.network}) + pattern_columns().row(traffic) +
         fabric_columns().row(packets::completed(traffic.fabric, used)) +
         packet_input_columns().row({traffic, result}) + packet_setting_columns().row(used);
}

PacketModel packet_model(const Network& network, const Point& point, const Inputs& inputs) {
  // Read first: GCC 12 destroys a nested aggregate twice if a later initialiser throws.
  const PacketSettings settings = packet_settings_of(network, point, inputs);
  const JobFabric fabric = fabric_of(network, point, packet_routings());
  PacketModel model{.traffic = FlowModel{.fabric = fabric,
                                         .ranks = point.find<std::int64_t>("ranks"),
                                         .size_bytes = point.find("size"),
                                         .bandwidth_Bps = point.find("bandwidth"),
                                         .list_cables = inputs.given("links_out"),
                                         .list_flows = inputs.given("by_flow")},
                    .settings = settings,
                    .runs_flow_model = inputs.is_shown("flow_model_s") && !inputs.given("by_flow")};
  apply_pattern(point, model.traffic, inputs.context());
  return model;
}

/// The queues that would not lie flat on the axis beside the fullest.
std::size_t count_visible(const PacketResult& result) {
  return std::ranges::count_if(result.queues, [&](const QueueHistory& queue) {
    return std::ranges::max(queue.bytes) >= 0.02 * std::ranges::max(result.queues.front().bytes);
  });
}

/// `which` starts each row.
void list_queues(const PacketResult& result, std::size_t most, const Row& which, Table& table) {
  for (const QueueHistory& queue : std::span(result.queues).first(std::min(most, result.queues.size()))) {
    for (std::size_t i = 0; i < queue.bytes.size(); ++i)
      table.add(which + queue_columns().row({queue, result.sample_times_s[i], queue.bytes[i]}));
  }
}

void run_packets(Inputs& inputs, Report& report) {
  constexpr std::size_t most_curves = 8;
  const TrafficSweep sweep(inputs);
  const std::size_t rows = sweep.rows();
  if (inputs.given("queues_out")) require_rows(mention("queues_out"), 64.0 * 400 * static_cast<double>(rows), 20);
  const bool draws_queues = rows <= most_curves && !inputs.given("by_flow");
  Table cables;
  Table queues;
  sweep.run(packet_model, [&](const PacketModel& model, const PacketResult& result) {
    const Row which = packet_inputs(model, result);
    if (!model.traffic.list_flows) report.table.add(row_of(model, result));
    for (const PacketFlowTime& flow : result.by_flow) {
      check_cancelled_at(report.table.size());
      report.table.add(with_evidence(which + flow_time_columns().row(flow.flow) + packet_flow_columns().row(flow),
                                     Evidence::simulated));
    }
    const Row prefix = rows > 1 ? which : Row();
    for (const PacketCable& cable : result.cables)
      cables.add(prefix + cable_row(cable.cable) + port_count_columns().row(cable.counts));
    if (inputs.given("queues_out")) list_queues(result, result.queues.size(), prefix, queues);
    if (draws_queues) list_queues(result, std::min(most_curves / rows, count_visible(result)), prefix, report.detail);
  });
  // The inputs come first in a curve's name, or else the queue alone would tell the rows apart.
  const std::vector<std::string>& drawn = report.detail.columns();
  report.plot.series.assign(drawn.begin(), std::ranges::find(drawn, "queue"));
  attach_table(inputs, "links_out", cables, report);
  attach_table(inputs, "queues_out", queues, report);
}

}  // namespace

Command packets_command() {
  return {.name = "packets",
          .summary = "Traffic packet by packet: incast, pauses, congestion control and deadlock",
          .examples =
              {"leafspine:leaves=1,spines=1,hosts=9 --pattern incast --size 10MB --bandwidth 100Gb/s --cc dcqcn,none",
               "fattree:k=4 --pattern permutation --size 1MB --bandwidth 400Gb/s --routing ecmp,spray,adaptive"},
          .parameters = network_parameters() + fabric_parameters(packet_routings()) + traffic_parameters() +
                        packet_parameters() +
                        Parameters{toggle("by_flow", "give a row for each flow"), links_out_parameter(),
                                   output_file("queues_out", "write a table of the 64 fullest queues over time there")},
          .columns = joined({network_input_columns().infos(),
                             pattern_columns().infos(),
                             fabric_columns().infos(),
                             packet_input_columns().infos(),
                             packet_setting_columns().infos(),
                             packet_time_columns().infos(),
                             port_count_columns().infos(),
                             packet_status_columns().infos(),
                             flow_time_columns().infos(),
                             packet_flow_columns().infos(),
                             queue_columns().infos(),
                             {evidence_column()}}),
          .pictures = {{"queue_bytes",
                        {.title = "The fullest queues",
                         .x = {"at_s"},
                         .lines = {"queue_bytes"},
                         .y_label = "bytes",
                         .series = {"queue"}}},
                       flow_times_picture(),
                       {"slowdown", {.title = "Time over the ideal", .lines = {"slowdown"}, .y_label = "slowdown"}}},
          .run = run_packets};
}

}  // namespace tailbound::commands

namespace tailbound {

Row row_of(const PacketModel& model, const PacketResult& result) {
  using namespace commands;
  return with_evidence(packet_inputs(model, result) + packet_time_columns().row(result) +
                           port_count_columns().row(result.counts) + packet_status_columns().row(result),
                       Evidence::simulated);
}

}  // namespace tailbound
