#pragma once

// A congestion control is one file, controls/NAME.cpp, which defines `ControlKind NAME_control()`. The build finds it.

#include <memory>
#include <string>
#include <vector>

#include "host/packets/packet.hpp"
#include "tailbound/packets.hpp"

namespace tailbound::packets {

/// What a sender learns from an acknowledgement.
struct Feedback {
  Time now;
  bool marked;
  // A control that works by round trips tells their ends from these.
  std::uint32_t acknowledged;  ///< packets so far
  std::uint32_t sent;
};

/// One flow's. It gets no timer events: it catches up with its own clock whenever it is called, and time never goes
/// back.
class CongestionControl {
 public:
  virtual ~CongestionControl() = default;

  /// Above 0, and at most the line rate.
  [[nodiscard]] virtual double rate_Bps(Time now) = 0;
  virtual void hear(const Feedback& feedback) = 0;
};

struct ControlKind {
  std::string name;
  bool uses_marks = false;  ///< switches mark packets only if it does
  /// Null for a flow that always sends at its line rate.
  std::unique_ptr<CongestionControl> (*make)(const PacketSettings& settings, double line_Bps) = nullptr;
};

[[nodiscard]] const std::vector<ControlKind>& control_kinds();

}  // namespace tailbound::packets
