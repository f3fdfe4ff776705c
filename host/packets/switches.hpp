#pragma once

#include "host/packets/admission.hpp"
#include "host/packets/nic.hpp"

namespace tailbound::packets {

/// Runs partitions through a window, on one thread: queues, their turns at each port, and marking.
class alignas(128) Switches {
 public:
  explicit Switches(State& state) : state_(state), links_(state), nics_(state, links_), admission_(state, links_) {}

  [[nodiscard]] Links& links() { return links_; }
  [[nodiscard]] Nics& nics() { return nics_; }
  /// Handles the events of the partition that the links have open, and returns their number.
  std::int64_t run();

 private:
  void arrive(std::uint32_t input);
  [[nodiscard]] std::uint16_t next_channel(Inlet inlet, std::uint32_t output) const;
  void send_or_queue(std::uint32_t output, Packet packet);
  /// Sends a packet that is out of its queue.
  void send(std::uint32_t output, Channel& channel, Packet packet);
  void mark(std::uint32_t output, Packet& packet);

  // Each of these sends whatever is next at a port, and returns when it should look again.

  [[nodiscard]] Time serve(std::uint32_t output);
  [[nodiscard]] Time serve_express(std::uint32_t output);
  [[nodiscard]] Time serve_in_turn(std::uint32_t output);
  [[nodiscard]] Time serve_channel(std::uint32_t output, std::uint32_t number);

  [[nodiscard]] bool is_starved(std::uint32_t output);

  State& state_;
  Links links_;
  Nics nics_;
  Admission admission_;
};

}  // namespace tailbound::packets
