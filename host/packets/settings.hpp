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
inline constexpr Domain channels_domain{.unit = Unit::count, .low = 1, .high = 1 << channel_bits};

/// With a preset, a flow control and a congestion control.
[[nodiscard]] PacketSettings completed(PacketSettings settings, const Network& network);
/// With the routing of the settings' preset, if it has none of its own.
[[nodiscard]] JobFabric completed(JobFabric job, const PacketSettings& settings);

/// `PacketSettings`, checked and completed from the preset.
struct Rules {
  PacketSettings given;
  FlowControl flow_control;
  const ControlKind* control;
  std::uint32_t payload_bytes;
  std::uint32_t header_bytes;
  std::uint32_t ack_bytes;
  std::int64_t buffer_bytes;       ///< 0 where each output trims at `round_trip_bytes`
  std::vector<EcnThresholds> ecn;  ///< empty if nothing is marked
  bool window;
  bool variable_window;
  bool answers_each_packet;  ///< by its own number, and not with the first that is missing

  // `fit_to_fabric` sets these.

  std::uint32_t classes = 1;
  std::uint32_t virtual_channels = 1;  ///< of each class. Channel v of class c has the number v x `classes` + c
  // The rest only where `goes_by_round_trip`.
  Time round_trip = 0;          ///< of a full packet on the longest shortest path, unloaded
  double endpoint_Bps = 0;      ///< of an endpoint's link
  double round_trip_bytes = 0;  ///< at that speed, in whole packets

  Rules(const PacketSettings& settings, const Network& network);

  [[nodiscard]] std::uint32_t packet_bytes() const { return payload_bytes + header_bytes; }
  [[nodiscard]] std::uint32_t channels() const { return classes * virtual_channels; }
  /// Whether queues, marks or windows are sized as Ultra Ethernet's are.
  [[nodiscard]] bool goes_by_round_trip() const { return answers_each_packet || given.preset == PacketPreset::uec; }
  void set_round_trip(Time time, double link_Bps);
  /// Those of a port of that speed.
  [[nodiscard]] EcnThresholds thresholds_at(double link_Bps) const;
};

}  // namespace tailbound::packets
