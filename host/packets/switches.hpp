#pragma once

#include "host/packets/nic.hpp"

namespace tailbound::packets {

/// Runs partitions through a window, on one thread: queues, flow control and marking.
class alignas(128) Switches {
 public:
  explicit Switches(State& state)
      : state_(state), links_(state), nics_(state, links_), flow_control_(state.rules.given.flow_control) {}

  [[nodiscard]] Links& links() { return links_; }
  [[nodiscard]] Nics& nics() { return nics_; }
  /// Handles the events of the partition that the links have open, and returns their number.
  std::int64_t run();

 private:
  void arrive(std::uint32_t input);
  void hear_frame(std::uint32_t port, PacketKind kind);
  /// Takes a packet from a neighbour into the buffer; false if it is dropped.
  [[nodiscard]] bool admit(std::uint32_t input, std::uint32_t output, const Packet& packet);
  [[nodiscard]] bool can_send_now(std::uint32_t output, const Packet& packet) const;
  /// Sends a packet that is out of its queue.
  void send(std::uint32_t output, Packet packet);
  void release(std::uint32_t input, std::uint32_t output, std::uint16_t bytes);
  void mark(std::uint32_t output, Packet& packet);
  void set_pausing(std::uint32_t input, bool pausing);
  /// Sends whatever is next at a port, and returns when it should look again.
  [[nodiscard]] Time serve(std::uint32_t output);
  [[nodiscard]] Time serve_with_flows(std::uint32_t output);
  [[nodiscard]] bool send_from_queue(std::uint32_t output);
  [[nodiscard]] std::int64_t room_bytes(std::uint32_t output) const {
    return flow_control_ == FlowControl::credit ? state_.credits[output].room_bytes : never;
  }

  State& state_;
  Links links_;
  Nics nics_;
  FlowControl flow_control_;
};

}  // namespace tailbound::packets
