#pragma once

// The seam between a replay and its fabric.

#include <memory>

#include "host/packets/settings.hpp"
#include "host/replay/exchanges.hpp"

namespace tailbound::replay {

/// A fabric, on one thread. It moves bytes; an exchange's latency is the caller's to add.
class Carrier {
 public:
  struct Arrival {
    std::uint32_t ticket;
    double time_s;
  };

  virtual ~Carrier() = default;

  /// Makes it idle, at time 0.
  virtual void reset() = 0;
  /// `now_s` is where `advance` last stopped, unless the network was idle.
  virtual void start(std::uint32_t ticket, const Exchange& exchange, double now_s) = 0;
  /// Runs on until some exchanges end, which it adds to `arrivals`, or else until that time.
  virtual void advance(double until_s, std::vector<Arrival>& arrivals) = 0;
};

// The fabric and the rules outlive these.

[[nodiscard]] std::unique_ptr<Carrier> flow_carrier(const traffic::Fabric& fabric, const TaskGraph& graph,
                                                    const Exchanges& exchanges, double bandwidth_Bps, double tolerance);
/// Refuses rules that do not suit the fabric.
[[nodiscard]] std::unique_ptr<Carrier> packet_carrier(const traffic::Fabric& fabric, double bandwidth_Bps,
                                                      const packets::Rules& rules, int threads);

}  // namespace tailbound::replay
