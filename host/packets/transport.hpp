#pragma once

// The two ends of a reliable connection: pacing, the window, and either cumulative acknowledgements with go-back-N, or
// an answer to each packet.

#include <functional>
#include <memory>
#include <queue>

#include "host/packets/congestion_control.hpp"
#include "host/packets/ledger.hpp"

namespace tailbound::packets {

/// One queue pair. It carries `steps` messages of one size, of which only a ring has more than one.
struct Connection {
  std::uint32_t source = 0, destination = 0;  ///< nodes
  std::uint32_t data_route = 0, ack_route = 0;
  std::uint32_t steps = 1;
  std::uint32_t packets_per_step = 1;
  std::uint32_t last_payload_bytes = 0;  ///< of the last packet of a step
  /// In a ring, the first connection of the flow that passes its data on. Otherwise `nowhere`.
  std::uint32_t feeds = nowhere;
  Time start = 0;
  std::uint32_t turn = 0;  ///< of the connections of its source that start together
  std::uint16_t traffic_class = 0;

  [[nodiscard]] std::uint32_t packets() const { return steps * packets_per_step; }
  [[nodiscard]] std::uint32_t payload_bytes(std::uint32_t sequence, const Rules& rules) const {
    const std::uint32_t place = steps == 1 ? sequence : sequence % packets_per_step;
    return place + 1 == packets_per_step ? last_payload_bytes : rules.payload_bytes;
  }
  [[nodiscard]] std::uint32_t packet_bytes(std::uint32_t sequence, const Rules& rules) const {
    return payload_bytes(sequence, rules) + rules.header_bytes;
  }
  /// Of all the packets before that one.
  [[nodiscard]] std::int64_t payload_before(std::uint32_t sequence, const Rules& rules) const {
    return std::int64_t{sequence} * rules.payload_bytes -
           std::int64_t{sequence / packets_per_step} * (rules.payload_bytes - last_payload_bytes);
  }
};

struct Sender {
  static constexpr Time retransmit_after = 4'000'000'000;
  /// It gives up after so many timeouts in a row, so that a run ends even if one packet is lost for ever.
  static constexpr std::uint32_t most_timeouts = 1000;

  std::uint32_t next = 0;      ///< the packet to send, unless the ledger has a lost one
  std::uint32_t released = 0;  ///< the packets that it has the data for
  std::uint32_t acknowledged = 0;
  std::uint32_t furthest = 0;  ///< that `next` has been
  Time ready_at = 0;           ///< by its pacing
  std::uint32_t first_outlet = 0, end_outlet = 0;
  double line_Bps = 0;
  double window_bytes = 0;  ///< 0 for none
  std::unique_ptr<CongestionControl> control;
  std::unique_ptr<Ledger> ledger;  ///< while it is active, if each packet has its own answer
  Time timeout_at = never;
  std::uint32_t timeouts = 0;    ///< in a row
  std::uint32_t even_ports = 1;  ///< that it sprays its packets over
  bool timer_is_set = false;
  bool is_active = false;
  std::int64_t retransmits = 0;
  Time done_at = never;

  [[nodiscard]] double rate_Bps(Time now) const { return control ? control->rate_Bps(now) : line_Bps; }

  [[nodiscard]] std::uint32_t next_to_send() const { return ledger ? std::min(next, ledger->next_resend()) : next; }

  /// Whether it may send as soon as its pacing allows.
  [[nodiscard]] bool has_packet(const Connection& connection, const Rules& rules, Time now) const {
    if (!is_active || next_to_send() >= released) return false;
    if (ledger && control &&
        static_cast<double>(ledger->in_flight_bytes() + connection.packet_bytes(next_to_send(), rules)) >
            control->window_bytes())
      return false;
    if (window_bytes == 0) return true;
    const std::int64_t in_flight =
        ledger ? ledger->in_flight_bytes()
               : connection.payload_before(next, rules) - connection.payload_before(acknowledged, rules);
    return static_cast<double>(in_flight) < window_bytes * (rules.variable_window ? rate_Bps(now) / line_Bps : 1);
  }

  /// Whether a port that has sent so many of its packets must wait for its other ports.
  [[nodiscard]] bool is_ahead_on_port(std::int64_t sent) const {
    constexpr std::int64_t slack = 2;  // keeps the ports busy where they are out of step
    return (sent - slack) * even_ports > furthest + retransmits;
  }

  /// Returns the sequence number of the packet of that size that it sends now.
  [[nodiscard]] std::uint32_t send(std::uint32_t bytes, Time now) {
    ready_at = now + sending_time(bytes, picoseconds_per_second / rate_Bps(now));
    const std::uint32_t sequence = next_to_send();
    retransmits += sequence < furthest ? 1 : 0;
    next = std::max(next, sequence + 1);
    furthest = std::max(furthest, next);
    if (ledger) ledger->send(sequence, bytes, now);
    return sequence;
  }

  void hear(const Packet& ack, const Connection& connection, const Rules& rules, Time now) {
    if (ledger)
      return hear_of_one(ack.sequence, ack.kind() == PacketKind::nack, ack.is_marked(),
                         connection.packet_bytes(ack.sequence, rules), now);
    if (ack.sequence > acknowledged) {
      next = std::max(next, ack.sequence);
      advance(ack.sequence, now);
    }
    if (ack.kind() == PacketKind::nack) next = acknowledged;
    if (control) control->hear({.now = now, .marked = ack.is_marked()});
  }

  /// Takes all that is in flight as lost.
  void time_out(const Connection& connection, const Rules& rules, Time now) {
    timeout_at = never;
    if (!ledger) next = acknowledged;
    for (std::uint32_t sequence = ledger ? ledger->first_open() : next; sequence < next; ++sequence)
      hear({.sequence = sequence, .tag = tag_of(PacketKind::nack, 0)}, connection, rules, now);
  }

 private:
  void advance(std::uint32_t packets, Time now) {
    acknowledged = packets;
    timeouts = 0;
    timeout_at = acknowledged == next ? never : now + retransmit_after;
  }

  [[gnu::noinline]] void hear_of_one(std::uint32_t sequence, bool is_lost, bool is_marked, std::uint32_t bytes,
                                     Time now) {
    const std::optional<Time> sent_at = ledger->sent_at(sequence);
    if (is_lost && sent_at) ledger->lose(sequence, bytes);
    if (!is_lost && ledger->accept(sequence, bytes)) advance(acknowledged + 1, now);
    if (!control || !sent_at) return;
    // A control that goes by marks alone takes a loss as one.
    control->hear({.now = now,
                   .marked = is_marked || is_lost,
                   .is_lost = is_lost,
                   .bytes = bytes,
                   .round_trip = now - *sent_at,
                   .in_flight_bytes = ledger->in_flight_bytes()});
  }
};

struct Receiver {
  std::uint32_t expected = 0;
  std::uint32_t complained_of = nowhere;  ///< the gap that it last sent a NACK for
  std::int64_t delivered_bytes = 0;
  /// Packets past a gap, where any order is accepted.
  std::priority_queue<std::uint32_t, std::vector<std::uint32_t>, std::greater<>> early;

  /// Returns the kind of its answer.
  [[nodiscard]] PacketKind receive(const Packet& data, const Connection& connection, const Rules& rules,
                                   bool any_order) {
    if (data.kind() == PacketKind::trimmed) return PacketKind::nack;
    if (data.sequence == expected) {
      delivered_bytes += data.bytes - rules.header_bytes;
      for (++expected; !early.empty() && early.top() <= expected; early.pop()) {
        if (early.top() == expected) delivered_bytes += connection.payload_bytes(expected++, rules);
      }
    } else if (data.sequence > expected && any_order) {
      early.push(data.sequence);
    } else if (data.sequence > expected && complained_of != expected) {
      complained_of = expected;
      return PacketKind::nack;
    }
    return PacketKind::ack;
  }
};

}  // namespace tailbound::packets
