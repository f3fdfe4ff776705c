#pragma once

#include "host/packets/agenda.hpp"
#include "host/packets/state.hpp"

namespace tailbound::packets {

/// Events at one time happen in this order, and then by port.
enum class EventKind { wake, arrival, credit, alarm };

/// The clock and the cables of the partition that one thread is running.
class Links {
 public:
  struct Event {
    EventKind kind;
    std::uint32_t port;
  };

  explicit Links(State& state)
      : state_(state), ports_(state.ports.data()), busy_(state.busy.data()), pool_(state.blocks) {}

  /// Starts to load the packets of a partition that this thread will open soon.
  void prefetch(std::uint32_t partition, const Mail& mail) const;
  /// Takes in what other partitions have sent, and lists the events from `start` until before `end`.
  void open(std::uint32_t partition, Mail& mail, Time start, Time end);
  /// Tells other partitions of what was sent to them, and returns by when this one or they must run again.
  [[nodiscard]] Time close(Mail& mail);
  /// Whether anything went to another partition since this was last asked.
  [[nodiscard]] bool take_mailed() { return std::exchange(mailed_, false); }

  [[nodiscard]] bool has_event() const { return agenda_.has_next(); }
  /// Moves the clock to it. It stays listed until one of the functions below takes it.
  [[nodiscard]] Event next_event() {
    now_ = agenda_.next_time();
    const std::uint32_t source = agenda_.next_source();
    if (source < count_) return {EventKind::wake, first_ + source};
    if (source < 2 * count_) return {EventKind::arrival, first_ + source - count_};
    return {source == alarm_source_ ? EventKind::alarm : EventKind::credit, first_ + source - 2 * count_};
  }
  [[nodiscard]] Time now() const { return now_; }
  [[nodiscard]] BlockPool& pool() { return pool_; }
  [[nodiscard]] PortState& port(std::uint32_t number) const { return ports_[number]; }
  template <bool has_channels = true>
  [[nodiscard]] Channel& channel(std::uint32_t port, std::uint32_t number) const {
    return state_.channels[has_channels ? state_.place_of(port, number) : port];
  }

  [[nodiscard]] Packet take_arrival(std::uint32_t number) {
    return take(ports_[number].lane, ports_[number].node, number + count_);
  }
  [[nodiscard]] Packet take_credit(std::uint32_t number) {
    return take(state_.credits[number].lane, ports_[number].node, number + 2 * count_);
  }
  [[nodiscard]] std::uint32_t take_alarm();
  void set_alarm(const Alarm& alarm);

  /// Replaces the time at which a port next looks for something to send.
  void set_wake(std::uint32_t number, Time time) {
    ports_[number].wake_at = time;
    agenda_.set(number - first_, time);
  }
  /// Has it look as soon as it is free.
  void wake(std::uint32_t number) {
    const Time time = std::max(now_, ports_[number].free_at);
    if (time >= ports_[number].wake_at) return;
    busy_[number] = Flag::on;
    set_wake(number, time);
  }

  /// The same, for a channel that may have something to send.
  template <bool has_channels = true>
  void wake(std::uint32_t number, std::uint32_t channel) {
    if (has_channels) state_.waiting.add(number, channel);
    wake(number);
  }

  /// The port must be free.
  void transmit(std::uint32_t number, Packet packet) {
    PortState& from = ports_[number];
    from.free_at = now_ + sending_time(packet.bytes, from.picoseconds_per_byte);
    from.sent_bytes += packet.bytes;
    packet.stamp = from.free_at + from.latency;
    from.lane.out.write(packet, pool_);
    busy_[number] = Flag::on;
    if (from.peer_partition == partition_) tell_within(ports_[from.peer].lane, from.peer, count_);
  }

  /// Queues a packet that goes before all the channels of a port.
  void send_express(std::uint32_t number, Packet packet) {
    state_.records[number].express.push(packet, pool_);
    ports_[number].has_express = true;
    wake(number);
  }

  /// Gives room back to the far end of a port's cable.
  void send_credit(Inlet inlet, std::uint16_t bytes) {
    const PortState& from = ports_[inlet.port];
    state_.credits[inlet.port].lane.out.write(
        {.stamp = now_ + from.latency, .bytes = bytes, .tag = tag_of(PacketKind::credit, inlet.channel)}, pool_);
    busy_[inlet.port] = Flag::on;
    if (from.peer_partition == partition_) tell_within(state_.credits[from.peer].lane, from.peer, 2 * count_);
  }

 private:
  // `source` is the lane's in the agenda, plus the number of the first port.

  [[nodiscard]] Packet take(Lane& lane, std::uint32_t node, std::uint32_t source) {
    const Packet packet = lane.in.read(lane.known, pool_);
    agenda_.set(source - first_, expect_arrival(lane, node));
    return packet;
  }
  /// `Lane::next_arrival`, and it starts to load that packet's route.
  [[nodiscard]] Time expect_arrival(const Lane& lane, std::uint32_t node) const {
    if (lane.in.passed != lane.known) state_.paths.prefetch(node, lane.in.packet().route);
    return lane.next_arrival();
  }
  void tell_within(Lane& far_end, std::uint32_t port, std::uint32_t first_source) {
    busy_[port] = Flag::on;
    if (far_end.known++ == far_end.in.passed) agenda_.set(first_source + port - first_, far_end.next_arrival());
  }
  [[nodiscard]] Time next_alarm() const;

  State& state_;
  PortState* ports_;
  Flag* busy_;
  BlockPool pool_;
  Agenda agenda_;
  Time now_ = 0;
  std::uint32_t partition_ = 0;
  std::uint32_t first_ = 0, count_ = 0;  // of its ports
  std::uint32_t alarm_source_ = 0;
  bool mailed_ = false;
};

}  // namespace tailbound::packets
