#pragma once

// What the tests of packets share. Links are of 100 Gb/s and 1 us.

#include "support/base/format.hpp"
#include "tailbound/tailbound.hpp"

namespace tailbound::packets {

// With the hpcc preset.
inline constexpr double line_Bps = 12.5e9;
inline constexpr double packet_s = 1048 / line_Bps;
inline constexpr double ack_s = 60 / line_Bps;
inline constexpr double hop_s = 1e-6;

inline PacketModel packets_on(const std::string& spec, const Traffic& pattern, std::optional<double> bytes,
                              const PacketSettings& settings = {}) {
  return {.traffic = FlowModel{.fabric = JobFabric{Network::from_spec(spec)},
                               .pattern = pattern,
                               .size_bytes = bytes,
                               .bandwidth_Bps = line_Bps,
                               .list_cables = true,
                               .list_flows = true},
          .settings = settings};
}

inline PacketResult simulated(const PacketModel& model, int threads = 1) {
  Context context({.threads = threads});
  return evaluate(model, context);
}

inline PacketResult incast_of(int senders, const PacketSettings& settings, double bytes = 10e6) {
  return simulated(
      packets_on(text_of("leafspine:leaves=1,spines=1,hosts={}", senders + 1), IncastTraffic(), bytes, settings));
}

inline TransferList flows_of(const std::vector<Transfer>& transfers) { return {.transfers = transfers}; }

}  // namespace tailbound::packets
