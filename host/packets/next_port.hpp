#pragma once

#include "host/packets/state.hpp"

namespace tailbound::packets {

/// The port by which a packet leaves a node, or `nowhere` if it has arrived. It advances the packet's route.
[[nodiscard]] inline std::uint32_t next_port(State& state, std::uint32_t node, Packet& packet, Time now) {
  if (state.paths.are_hashed()) return state.paths.port_at(packet.route++);
  if (packet.route == node) return nowhere;
  const std::uint32_t choice = state.paths.choice_at(node, packet.route);
  const std::span<const std::uint32_t> ports = state.paths.ports_of(choice);
  if (ports.size() == 1) return ports.front();
  const std::uint32_t kind = packet.kind == PacketKind::data ? 0 : 1;
  Deal& deal = state.deals[2 * choice + kind];
  const auto after = [&](std::uint32_t place) { return place + 1 == ports.size() ? 0 : place + 1; };
  if (deal.left == 0) {
    // A round starts at a random port. Otherwise flows that arrive by turns would each keep to one port.
    // The draw does not go by the number of the choice, which depends on what was routed before.
    const kernels::RandomStream stream = state.wiring.fabric.stream;
    const std::uint32_t word =
        draw({stream.seed, stream.step + (deal.rounds++ << 32)}, kernels::Purpose::dealing, ports.front(), kind).w0;
    deal.place = word * ports.size() >> 32;
    deal.left = ports.size();
  }
  const std::uint32_t turn = std::exchange(deal.place, after(deal.place));
  --deal.left;
  std::uint32_t best = turn;
  if (state.wiring.fabric.routing == Routing::adaptive) {
    const auto wait_at = [&](std::uint32_t place) {
      const PortState& port = state.ports[ports[place]];
      return static_cast<double>(std::max<Time>(port.free_at - now, 0)) +
             static_cast<double>(port.queued_bytes) * port.picoseconds_per_byte;
    };
    double least = wait_at(best);
    for (std::uint32_t place = after(turn); place != turn && least > 0; place = after(place)) {
      if (wait_at(place) < least) least = wait_at(best = place);
    }
  }
  return ports[best];
}

}  // namespace tailbound::packets
