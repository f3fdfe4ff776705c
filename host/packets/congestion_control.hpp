#pragma once

// A congestion control is one file, controls/NAME.cpp, which defines `ControlKind NAME_control()`. The build finds it.

#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "host/packets/settings.hpp"

namespace tailbound::packets {

/// What a sender learns from an acknowledgement.
struct Feedback {
  Time now;
  bool marked;
  // The rest only where each packet has its own answer.
  bool is_lost;         ///< it was trimmed, or its time ran out
  std::uint32_t bytes;  ///< of the packet that was sent, with its header
  Time round_trip;
  std::int64_t in_flight_bytes;  ///< that are still unanswered
};

/// One flow's. It gets no timer events: it catches up with its own clock whenever it is called, and time never goes
/// back.
class CongestionControl {
 public:
  virtual ~CongestionControl() = default;

  /// Above 0, and at most the line rate.
  [[nodiscard]] virtual double rate_Bps(Time now) = 0;
  /// The most bytes that may be unanswered, and at least a full packet. It needs `ControlKind::times_each_packet`.
  [[nodiscard]] virtual double window_bytes() const { return std::numeric_limits<double>::infinity(); }
  virtual void hear(const Feedback& feedback) = 0;
};

struct ControlKind {
  std::string name;
  bool uses_marks = false;         ///< switches mark packets only if it does
  bool times_each_packet = false;  ///< each packet then has its own answer, and the rules have a round trip
  /// Null for a flow that always sends at its line rate.
  std::unique_ptr<CongestionControl> (*make)(const Rules& rules, double line_Bps) = nullptr;
};

[[nodiscard]] const std::vector<ControlKind>& control_kinds();

}  // namespace tailbound::packets
