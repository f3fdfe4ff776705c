#include "host/packets/state.hpp"

#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::packets {
namespace {

Sender sender_for(const Connection& connection, const State& state) {
  Sender sender{.released = connection.packets_per_step};
  const auto first_ports = state.paths.first_ports(connection.source, connection.data_route);
  for (const std::uint32_t port : first_ports) sender.line_Bps += state.wiring.ports[port].speed_Bps;
  if (state.wiring.fabric.routing != Routing::adaptive) sender.even_ports = first_ports.size();
  if (!state.rules.window) return sender;
  double round_trip_s = 0;
  double least_Bps = sender.line_Bps;
  for (const std::uint32_t port : state.paths.one_path(connection.source, connection.data_route)) {
    const Wiring::Port& hop = state.wiring.ports[port];
    round_trip_s += 2 * seconds(hop.latency) + state.rules.payload_bytes / hop.speed_Bps;
    least_Bps = std::min(least_Bps, hop.speed_Bps);
  }
  sender.window_bytes = std::max(1.0, std::round(round_trip_s * least_Bps * static_cast<double>(first_ports.size())));
  return sender;
}

std::int64_t most_queued_bytes(const Wiring::Port& port, const State& state) {
  const Rules& rules = state.rules;
  if (rules.buffer_bytes > 0) return state.buffers[port.node].share();
  return std::max<std::int64_t>(rules.packet_bytes(),
                                std::llround(rules.round_trip_bytes * port.speed_Bps / rules.endpoint_Bps));
}

/// Makes the channels that the paths can reach.
void reach_channels(State& state) {
  const std::uint32_t reached =
      state.rules.classes * std::clamp(state.paths.most_links(), 1U, state.rules.virtual_channels);
  const std::size_t count = state.place_of(0, reached);
  if (count <= state.channels.size()) return;
  require_memory(text_of("{}: simulating {} channels on each link", state.wiring.fabric.name, reached),
                 2 * static_cast<double>(count * sizeof(Channel)));
  state.channels.resize(count);
}

}  // namespace

State::State(const Paths& all_paths, const Wiring& wired, const Rules& all_rules)
    : wiring(wired),
      rules(all_rules),
      paths(all_paths),
      ports(wired.ports.size()),
      records(ports.size()),
      busy(ports.size()),
      waiting(ports.size(), rules.channels()),
      credits(rules.flow_control == FlowControl::credit ? ports.size() : 0),
      buffers(wired.nodes.size()),
      alarms(wired.partitions.size()),
      announced(ports.size() + credits.size()),
      mail{Mail(wired), Mail(wired)} {
  for (std::uint32_t node = 0; node < buffers.size(); ++node) {
    if (wiring.nodes[node].forwards) buffers[node] = Buffer(wiring, node, rules);
  }
  BlockPool pool(blocks);
  for (std::uint32_t number = 0; number < ports.size(); ++number) {
    const Wiring::Port& fixed = wiring.ports[number];
    const std::uint32_t neighbour = wiring.neighbour(number);
    PortState& port = ports[number];
    port.latency = fixed.latency;
    port.picoseconds_per_byte = fixed.picoseconds_per_byte();
    port.node = fixed.node;
    port.peer = fixed.peer;
    port.peer_partition = wiring.nodes[neighbour].partition;
    port.is_inner = wiring.is_inner(number);
    port.lane.in.block = ports[fixed.peer].lane.out.block = pool.take();
    if (!rules.ecn.empty()) records[number].ecn = rules.thresholds_at(fixed.speed_Bps);
    port.unmarked_bytes = rules.ecn.empty() ? never : static_cast<std::int64_t>(records[number].ecn.min_bytes);
    if (rules.flow_control == FlowControl::trim) records[number].most_bytes = most_queued_bytes(fixed, *this);
    if (credits.empty()) continue;
    credits[number].lane.in.block = credits[fixed.peer].lane.out.block = pool.take();
    credits[number].share_bytes = wiring.nodes[neighbour].forwards ? buffers[neighbour].share() : never;
  }
  reach_channels(*this);
  turns.resize(rules.classes * ports.size());
  if (const traffic::DragonflyLinks* links = paths.dragonfly(); links != nullptr && links->has_parallel_cables()) {
    const std::size_t count = 4 * (wiring.nodes.size() - links->first_router()) * links->groups();
    require_memory(wiring.fabric.name + ": dealing packets to its global cables",
                   static_cast<double>(count * sizeof(Deal)));
    cable_deals.resize(count);
  }
}

void State::add(const Connection& connection) {
  const auto number = static_cast<std::uint32_t>(connections.size());
  connections.push_back(connection);
  receivers.emplace_back();
  Sender& sender = senders.emplace_back(sender_for(connection, *this));
  sender.first_outlet = outlets.size();
  for (const std::uint32_t port : paths.first_ports(connection.source, connection.data_route))
    outlets.push_back({number, port});
  sender.end_outlet = outlets.size();
  alarms[wiring.nodes[connection.source].partition].push({connection.start, number, connection.turn});
  deals.resize(2 * paths.choices());
  reach_channels(*this);
}

}  // namespace tailbound::packets
