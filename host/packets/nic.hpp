#pragma once

#include "host/packets/links.hpp"

namespace tailbound::packets {

/// The endpoints of the partition that one thread is running: where packets are made, and where they end.
class Nics {
 public:
  Nics(State& state, Links& links)
      : state_(state), links_(links), is_lossy_(state.rules.flow_control == FlowControl::none) {}

  /// Sends the next packet of the port's flows of a class, taken in turn, if one is ready and no larger than
  /// `room_bytes`. Returns its size, or else 0.
  [[nodiscard]] std::uint32_t send_data(std::uint32_t port, std::uint32_t traffic_class, std::int64_t room_bytes) {
    Turns& turns = state_.turns[state_.place_of(port, traffic_class)];
    const Time now = links_.now();
    turns.admit_paced(now, state_.outlets);
    while (turns.first() != nowhere) {
      const std::uint32_t first = turns.first();
      Outlet& outlet = state_.outlets[first];
      const Connection& connection = state_.connections[outlet.connection];
      const Sender& sender = state_.senders[outlet.connection];
      outlet.is_listed = sender.has_packet(connection, state_.rules, now) && !sender.is_ahead_on_port(outlet.sent);
      if (outlet.is_listed && sender.ready_at <= now) {
        const std::uint32_t bytes = connection.packet_bytes(sender.next_to_send(), state_.rules);
        if (bytes > room_bytes) return 0;
        turns.drop_first(state_.outlets);
        turns.join(first, state_.outlets);
        send_by(outlet, bytes);
        return bytes;
      }
      turns.drop_first(state_.outlets);
      if (outlet.is_listed) turns.join_at(sender.ready_at, first);
    }
    links_.channel(port, traffic_class).has_flows = !turns.empty();
    return 0;
  }

  /// Returns the acknowledgement, which has yet to be routed.
  [[nodiscard]] Packet receive_data(const Packet& data) {
    const Connection& connection = state_.connections[data.connection];
    Receiver& receiver = state_.receivers[data.connection];
    const std::uint32_t expected_before = receiver.expected;
    const bool answers_each = state_.rules.answers_each_packet;
    const PacketKind answer =
        receiver.receive(data, connection, state_.rules, answers_each || !state_.paths.are_listed());
    if (connection.feeds != nowhere &&
        receiver.expected / connection.packets_per_step > expected_before / connection.packets_per_step)
      release_ring_step(data.connection);
    if (state_.reports_deliveries && receiver.expected == connection.packets() && expected_before < receiver.expected)
      deliveries_.push_back({links_.now(), data.connection});
    return {.stamp = nowhere,
            .route = connection.ack_route,
            .connection = data.connection,
            .sequence = answers_each ? data.sequence : receiver.expected,
            .bytes = static_cast<std::uint16_t>(state_.rules.ack_bytes),
            .tag = tag_of(answer, connection.traffic_class, data.is_marked())};
  }

  void receive_ack(const Packet& ack) {
    Sender& sender = state_.senders[ack.connection];
    if (!sender.is_active) return;
    const Connection& connection = state_.connections[ack.connection];
    sender.hear(ack, connection, state_.rules, links_.now());
    if (sender.acknowledged == connection.packets()) {
      sender.done_at = links_.now();
      retire(ack.connection);
    } else if (sender.window_bytes > 0 || sender.ledger || ack.kind() == PacketKind::nack) {
      list_outlets(ack.connection);
    }
  }

  [[nodiscard]] std::vector<Delivery>& deliveries() { return deliveries_; }

  /// Starts a connection, or sends again what it has heard nothing of.
  void ring_alarm(std::uint32_t number);

 private:
  void send_by(Outlet& outlet, std::uint32_t bytes) {
    const std::uint32_t number = outlet.connection;
    Sender& sender = state_.senders[number];
    const Connection& connection = state_.connections[number];
    links_.transmit(outlet.port, {.route = connection.data_route + (state_.paths.are_listed() ? 1 : 0),
                                  .connection = number,
                                  .sequence = sender.send(bytes, links_.now()),
                                  .bytes = static_cast<std::uint16_t>(bytes),
                                  .tag = tag_of(PacketKind::data, connection.traffic_class)});
    ++outlet.sent;
    if (sender.even_ports > 1) list_outlets(number);
    if (is_lossy_) watch_for_loss(number);
  }
  /// For a connection that may have something to send again.
  void list_outlets(std::uint32_t number);
  void start(std::uint32_t number);
  void retire(std::uint32_t number);
  void watch_for_loss(std::uint32_t number);
  /// A rank sends a ring's next step once every part of the last has arrived.
  void release_ring_step(std::uint32_t arrived);

  State& state_;
  Links& links_;
  bool is_lossy_;
  std::vector<Delivery> deliveries_;
};

}  // namespace tailbound::packets
