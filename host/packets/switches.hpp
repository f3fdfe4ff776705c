#pragma once

#include "host/packets/nic.hpp"

namespace tailbound::packets {

/// Runs partitions through a window, on one thread: queues, their turns at each port, and marking.
class alignas(128) Switches {
 public:
  explicit Switches(State& state);

  [[nodiscard]] Links& links() { return links_; }
  [[nodiscard]] Nics& nics() { return nics_; }
  /// Handles the events of the partition that the links have open, and returns their number.
  std::int64_t run() { return forward_(state_, links_, nics_); }

 private:
  State& state_;
  Links links_;
  Nics nics_;
  std::int64_t (*forward_)(State&, Links&, Nics&);
};

}  // namespace tailbound::packets
