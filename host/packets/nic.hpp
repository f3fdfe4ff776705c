#pragma once

#include "host/packets/links.hpp"

namespace tailbound::packets {

/// The endpoints of the partition that one thread is running: where packets are made, and where they end.
class Nics {
 public:
  Nics(State& state, Links& links)
      : state_(state), links_(links), is_lossy_(state.rules.given.flow_control == FlowControl::none) {}

  /// Sends the next packet of the port's flows, taken in turn, if one is ready and no larger than `room_bytes`. Returns
  /// its size, or else 0; then `retry_at` is lowered to when pacing will let one go.
  [[nodiscard]] std::uint32_t send_data(std::uint32_t port, std::int64_t room_bytes, Time& retry_at) {
    PortRecord& record = state_.records[port];
    const Time now = links_.now();
    for (std::size_t left = record.flows.size(), place = record.next_flow; left > 0; --left) {
      if (place >= record.flows.size()) place = 0;
      PortRecord::Flow& flow = record.flows[place++];
      const std::uint32_t number = flow.connection;
      const Connection& connection = state_.connections[number];
      Sender& sender = state_.senders[number];
      if (!sender.has_packet(connection, state_.rules, now) || sender.is_ahead_on_port(flow.sent)) continue;
      if (sender.ready_at > now) {
        retry_at = std::min(retry_at, sender.ready_at);
        continue;
      }
      const std::uint32_t bytes = connection.payload_bytes(sender.next, state_.rules) + state_.rules.header_bytes;
      if (bytes > room_bytes) return 0;
      record.next_flow = place;
      links_.transmit(port, {.route = connection.data_route + (state_.paths.are_hashed() ? 1 : 0),
                             .connection = number,
                             .sequence = sender.send(bytes, now),
                             .bytes = static_cast<std::uint16_t>(bytes),
                             .kind = PacketKind::data});
      ++flow.sent;
      if (sender.even_ports > 1) wake_ports_of(number);
      if (is_lossy_) watch_for_loss(number);
      return bytes;
    }
    return 0;
  }

  /// Returns the acknowledgement, which has yet to be routed.
  [[nodiscard]] Packet receive_data(const Packet& data) {
    const Connection& connection = state_.connections[data.connection];
    Receiver& receiver = state_.receivers[data.connection];
    const std::uint32_t expected_before = receiver.expected;
    const PacketKind answer = receiver.receive(data, connection, state_.rules, !state_.paths.are_hashed());
    if (connection.feeds != nowhere &&
        receiver.expected / connection.packets_per_step > expected_before / connection.packets_per_step)
      release_ring_step(data.connection);
    return {.stamp = nowhere,
            .route = connection.ack_route,
            .connection = data.connection,
            .sequence = receiver.expected,
            .bytes = ack_bytes,
            .kind = answer,
            .marked = data.marked};
  }

  void receive_ack(const Packet& ack) {
    Sender& sender = state_.senders[ack.connection];
    if (!sender.is_active) return;
    sender.hear(ack, links_.now());
    if (sender.acknowledged == state_.connections[ack.connection].packets()) {
      sender.done_at = links_.now();
      retire(ack.connection);
    } else if (sender.window_bytes > 0 || ack.kind == PacketKind::nack) {
      wake_ports_of(ack.connection);
    }
  }

  /// Starts a connection, or sends again what it has heard nothing of.
  void ring_alarm(std::uint32_t number);

 private:
  [[nodiscard]] std::span<const std::uint32_t> ports_of(std::uint32_t number) const {
    return state_.paths.first_ports(state_.connections[number].source, state_.connections[number].data_route);
  }
  void wake_ports_of(std::uint32_t number) {
    for (const std::uint32_t port : ports_of(number)) links_.wake(port);
  }
  void start(std::uint32_t number);
  void retire(std::uint32_t number);
  void watch_for_loss(std::uint32_t number);
  /// A rank sends a ring's next step once every part of the last has arrived.
  void release_ring_step(std::uint32_t arrived);

  State& state_;
  Links& links_;
  bool is_lossy_;
};

}  // namespace tailbound::packets
