#pragma once

#include "host/packets/state.hpp"

namespace tailbound::packets {

/// Data is dealt apart from what answers it or was trimmed.
[[nodiscard]] inline std::uint32_t pile_of(const Packet& packet) { return packet.kind() == PacketKind::data ? 0 : 1; }

/// The next of `count` places in turn. `port` and `pile` key the draws.
[[nodiscard]] inline std::uint32_t deal_next(const State& state, Deal& deal, std::uint32_t count, std::uint32_t port,
                                             std::uint32_t pile) {
  if (deal.left == 0) {
    // A round starts at a random port. Otherwise flows that arrive by turns would each keep to one port.
    // The draw does not go by the number of the choice, which depends on what was routed before.
    const kernels::RandomStream stream = state.wiring.fabric.stream;
    const std::uint64_t word =
        draw({stream.seed, stream.step + (deal.rounds++ << 32)}, kernels::Purpose::dealing, port, pile).w0;
    deal.place = word * count >> 32;
    deal.left = count;
  }
  --deal.left;
  return std::exchange(deal.place, deal.place + 1 == count ? 0 : deal.place + 1);
}

/// Among the ports on the shortest paths from a node to another.
[[nodiscard]] inline std::uint32_t choose_port(State& state, std::uint32_t node, std::uint32_t destination,
                                               std::uint32_t pile, Time now) {
  const Wiring::Node& own = state.wiring.nodes[node];
  if (own.end_port == own.first_port + 1) return own.first_port;
  const std::uint32_t choice = state.paths.choice_at(node, destination);
  const std::span<const std::uint32_t> ports = state.paths.ports_of(choice);
  if (ports.size() == 1) return ports.front();
  const std::uint32_t turn = deal_next(state, state.deals[2 * choice + pile], ports.size(), ports.front(), pile);
  std::uint32_t best = turn;
  if (state.wiring.fabric.routing == Routing::adaptive) {
    const auto after = [&](std::uint32_t place) { return place + 1 == ports.size() ? 0 : place + 1; };
    const auto wait_at = [&](std::uint32_t place) { return state.ports[ports[place]].wait(now); };
    double least = wait_at(best);
    for (std::uint32_t place = after(turn); place != turn && least > 0; place = after(place)) {
      if (wait_at(place) < least) least = wait_at(best = place);
    }
  }
  return ports[best];
}

/// `next_port` where packets go by a dragonfly's groups.
[[nodiscard, gnu::noinline]] std::uint32_t next_dragonfly_port(State& state, std::uint32_t node, Packet& packet,
                                                               Time now);

/// The port by which a packet leaves a node, or `nowhere` if it has arrived. It advances the packet's route.
[[nodiscard]] inline std::uint32_t next_port(State& state, std::uint32_t node, Packet& packet, Time now) {
  if (state.paths.are_listed()) return state.paths.port_at(packet.route++);
  if (state.paths.dragonfly() == nullptr)
    return packet.route == node ? nowhere : choose_port(state, node, packet.route, pile_of(packet), now);
  // A copy, made field by field, so that the packet itself can stay in registers.
  Packet copy{.route = packet.route, .connection = packet.connection, .sequence = packet.sequence, .tag = packet.tag};
  const std::uint32_t port = next_dragonfly_port(state, node, copy, now);
  packet.route = copy.route;
  return port;
}

}  // namespace tailbound::packets
