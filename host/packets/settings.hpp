#pragma once

#include <vector>

#include "host/packets/packet.hpp"
#include "support/text/units.hpp"
#include "tailbound/packets.hpp"

namespace tailbound::packets {

struct ControlKind;

inline constexpr double default_link_latency_s = 1e-6;

inline constexpr Domain mtu_domain{.unit = Unit::bytes, .low = 1, .high = 65000};
inline constexpr Domain buffer_domain{.unit = Unit::bytes, .low = 1, .high = 1e12};
inline constexpr Domain threshold_domain{.unit = Unit::bytes, .high = 1e12};
inline constexpr Domain link_latency_domain{.unit = Unit::seconds, .high = 1};
inline constexpr Domain timer_domain{.unit = Unit::seconds, .low = 1e-9, .high = 1};
inline constexpr Domain speed_domain{.unit = Unit::bytes_per_second, .low = 1e3, .high = 1e14};
inline constexpr Domain increase_domain{.unit = Unit::bytes_per_second, .high = 1e14};

/// `PacketSettings`, checked and completed from the preset.
struct Rules {
  PacketSettings given;
  std::uint32_t payload_bytes;
  std::uint32_t header_bytes;
  std::int64_t buffer_bytes;
  std::vector<EcnThresholds> ecn;  ///< empty if nothing is marked
  bool window;
  bool variable_window;
  const ControlKind* control;

  explicit Rules(const PacketSettings& settings);

  [[nodiscard]] std::uint32_t packet_bytes() const { return payload_bytes + header_bytes; }
  /// Those of a port of that speed.
  [[nodiscard]] EcnThresholds thresholds_at(double link_Bps) const;
};

}  // namespace tailbound::packets
