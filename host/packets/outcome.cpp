#include "host/packets/outcome.hpp"

#include <limits>
#include <numeric>

#include "graphs/network_case.hpp"
#include "host/packets/deadlock.hpp"
#include "host/traffic/placed_flows.hpp"

namespace tailbound::packets {
namespace {

void add_port(const State& state, std::uint32_t number, Time end, PortCounts& counts) {
  const PortState& port = state.ports[number];
  const PortRecord& record = state.records[number];
  counts.packet_hops += port.packet_hops;
  counts.peak_queue_bytes = std::max(counts.peak_queue_bytes, port.peak_queue_bytes);
  counts.pauses += record.pauses;
  counts.paused_s += seconds(record.paused_for + (record.paused_channels > 0 ? end - record.paused_at : 0));
  counts.marks += record.marks;
  counts.drops += record.drops;
  counts.trims += record.trims;
}

void read_flows(const State& state, const RoutedTraffic& routed, const FlowModel& model, PacketResult& result) {
  constexpr double infinity = std::numeric_limits<double>::infinity();
  const traffic::Fabric& fabric = state.wiring.fabric;
  const traffic::FlowNames names(model, fabric.network.cables);
  std::vector<double> times_s;
  for (const traffic::Flow& flow : routed.flows) {
    const std::size_t first = times_s.size() * fabric.parts;
    const Connection& connection = state.connections[first];
    Time done_at = 0;
    std::int64_t retransmits = 0;
    for (std::size_t part = first; part < first + fabric.parts; ++part) {
      done_at = std::max(done_at, state.senders[part].done_at);
      retransmits += state.senders[part].retransmits;
      result.delivered_bytes += state.receivers[part].delivered_bytes;
    }
    times_s.push_back(done_at == never ? infinity : seconds(done_at - connection.start));
    result.time_s = std::max(result.time_s, done_at == never ? infinity : seconds(done_at));
    result.unfinished += done_at == never ? 1 : 0;
    result.retransmits += retransmits;
    if (!model.list_flows) continue;
    result.by_flow.push_back({.flow = names.time_of(flow, times_s.back()), .retransmits = retransmits});
    if (state.paths.are_listed() && fabric.parts == 1 && connection.steps == 1)
      result.by_flow.back().alone_s = seconds(time_alone(connection, state.wiring, state.paths, state.rules));
  }
  if (times_s.empty()) return;
  std::ranges::sort(times_s);
  const auto percentile = [&](std::size_t percent) { return times_s[(times_s.size() * percent + 99) / 100 - 1]; };
  result.fct_p50_s = percentile(50);
  result.fct_p99_s = percentile(99);
}

std::vector<PacketCable> cables_of(const State& state, Time end) {
  const Wiring& wiring = state.wiring;
  const auto busy_s = [&](std::uint32_t port) {
    return static_cast<double>(state.ports[port].sent_bytes) / wiring.ports[port].speed_Bps;
  };
  std::vector<double> loads;
  for (std::size_t link = 0; link < wiring.port_of_link.size(); link += 2)
    loads.push_back(std::max(busy_s(wiring.port_of_link[link]), busy_s(wiring.port_of_link[link + 1])));
  const std::vector<std::size_t> order = graphs::most_loaded_first(loads);
  std::vector<PacketCable> cables;
  for (CableLoad& cable : by_load(wiring.fabric.network.cables, loads)) {
    const std::size_t link = 2 * order[cables.size()];
    cables.push_back({.cable = std::move(cable)});
    for (const std::size_t direction : {link, link + 1})
      add_port(state, wiring.port_of_link[direction], end, cables.back().counts);
  }
  return cables;
}

/// The fullest queues, at even steps from the start to `end`.
void read_queues(const State& state, Time end, PacketResult& result) {
  constexpr std::size_t most_queues = 64;
  constexpr Time steps = 400;
  if (state.connections.empty()) return;
  const auto time_at = [&](Time step) { return step == steps ? end : end / steps * step; };
  for (Time step = 0; step <= steps; ++step) result.sample_times_s.push_back(seconds(time_at(step)));
  std::vector<std::uint32_t> order(state.ports.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::uint32_t i) { return state.ports[i].peak_queue_bytes; });
  for (const std::uint32_t number : order) {
    const PortState& port = state.ports[number];
    if (result.queues.size() == most_queues || (port.peak_queue_bytes == 0 && !result.queues.empty())) break;
    QueueHistory queue{.from = state.wiring.name(port.node), .to = state.wiring.name(state.wiring.neighbour(number))};
    const std::vector<QueueSample>& history = state.records[number].history;
    for (Time step = 0; step < steps; ++step) {
      const auto later = std::ranges::upper_bound(history, time_at(step), {}, &QueueSample::time);
      queue.bytes.push_back(later == history.begin() ? 0 : static_cast<double>(std::prev(later)->bytes));
    }
    queue.bytes.push_back(static_cast<double>(port.queued_bytes));
    result.queues.push_back(std::move(queue));
  }
}

}  // namespace

void read_outcome(const State& state, const RoutedTraffic& routed, const FlowModel& model, Time end,
                  PacketResult& result) {
  read_flows(state, routed, model, result);
  for (std::uint32_t port = 0; port < state.ports.size(); ++port) add_port(state, port, end, result.counts);
  if (model.list_cables) result.cables = cables_of(state, end);
  // Timers that ran out after the last flow had ended are no part of the picture.
  read_queues(state, result.unfinished == 0 ? picoseconds(result.time_s) : end, result);
  if (result.unfinished == 0) return;
  result.cycle = find_deadlock(state);
  result.status = result.cycle.empty() ? PacketStatus::stalled : PacketStatus::deadlock;
}

}  // namespace tailbound::packets
