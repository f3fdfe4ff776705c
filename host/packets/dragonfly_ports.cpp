// Minimal routing on a dragonfly, and detours through a third group where the minimal port is the more congested: UGAL
// with local knowledge (Kim, Dally, Scott and Abts, ISCA 2008), decided again at the second router of the source group.

#include "host/packets/next_port.hpp"

namespace tailbound::packets {
namespace {

/// How far a packet is, as it reaches a router. That stands in its route, above the node that it is for.
enum class Leg : std::uint32_t {
  first_router,
  second_router,       ///< which has a cable to the destination's group
  detour_from_first,   ///< this router has a cable to the group that the first drew
  detour_from_second,  ///< or that the second drew
  third_group,
  last_cable,  ///< as `second_router`, in the third group
  shortest,
};

constexpr int node_bits = 28;
static_assert(graphs::most_vertices <= 1 << node_bits);

class DragonflyRouter {
 public:
  struct Step {
    std::uint32_t port = nowhere;
    Leg leg = Leg::shortest;
  };

  DragonflyRouter(State& state, std::uint32_t node, const Packet& packet, std::uint32_t destination, Time now)
      : state_(state),
        links_(*state.paths.dragonfly()),
        packet_(packet),
        now_(now),
        node_(node),
        destination_(destination),
        router_(state.wiring.nodes[node].vertex),
        group_(links_.group_of(router_)),
        last_group_(links_.group_of(state.wiring.nodes[destination].vertex)) {}

  [[nodiscard]] Step step(Leg leg) {
    if (leg == Leg::detour_from_first || leg == Leg::detour_from_second)
      return towards(third_group(leg), true, Leg::third_group, Leg::third_group);
    const Step minimal = minimal_step(leg);
    if (leg > Leg::second_router || !may_detour()) return minimal;
    const Leg detour = leg == Leg::first_router ? Leg::detour_from_first : Leg::detour_from_second;
    const Step other = towards(third_group(detour), false, detour, Leg::third_group);
    if (other.port == nowhere) return minimal;
    const PortState& port = state_.ports[minimal.port];
    const double packet_time = state_.rules.packet_bytes() * port.picoseconds_per_byte;
    return port.wait(now_) > 2 * state_.ports[other.port].wait(now_) + packet_time ? other : minimal;
  }

 private:
  [[nodiscard]] bool may_detour() const {
    return state_.wiring.fabric.takes_detours() && packet_.kind() == PacketKind::data && group_ != last_group_ &&
           links_.groups() > 2;
  }

  [[nodiscard]] Step minimal_step(Leg leg) {
    const bool has_cable = leg == Leg::second_router || leg == Leg::last_cable;
    const Leg next = leg == Leg::first_router ? Leg::second_router : Leg::last_cable;
    const Step step = leg == Leg::shortest ? Step() : towards(last_group_, has_cable, next, Leg::shortest);
    return step.port != nowhere ? step : Step{choose_port(state_, node_, destination_, pile_of(packet_), now_)};
  }

  /// A draw that the next router can repeat, so that the packet need not carry it.
  [[nodiscard]] std::uint32_t third_group(Leg detour) const {
    const kernels::RandomStream stream = state_.wiring.fabric.stream;
    const kernels::Words words = draw({stream.seed, stream.step + (std::uint64_t{packet_.sequence} << 32)},
                                      kernels::Purpose::detour_group, packet_.connection);
    const std::uint64_t word = detour == Leg::detour_from_first ? words.w0 : words.w1;
    std::uint32_t group = word * (links_.groups() - 2) >> 32;
    for (const std::uint32_t own : {std::min(group_, last_group_), std::max(group_, last_group_)})
      group += group >= own ? 1 : 0;
    return group;
  }

  /// To the next in turn of the cables to a group: of this router's own, or of all that are near. It has no port if
  /// there is none.
  [[nodiscard]] Step towards(std::uint32_t group, bool own_only, Leg after_local, Leg after_global) {
    const auto cables = links_.between(group_, group);
    const auto serves = [&](const auto& cable) {
      return own_only ? cable.from == router_ : links_.is_near(router_, cable);
    };
    const auto count = static_cast<std::uint32_t>(std::ranges::count_if(cables, serves));
    if (count == 0) return {};
    std::uint32_t skipped = 0;
    if (count > 1) {
      const std::uint32_t pile = 4 * group + (own_only ? 2 : 0) + pile_of(packet_);
      Deal& deal = state_.cable_deals[std::size_t{4} * links_.groups() * (router_ - links_.first_router()) + pile];
      skipped = deal_next(state_, deal, count, state_.wiring.nodes[node_].first_port, 2 + pile);
    }
    const auto& cable = *std::ranges::find_if(cables, [&](const auto& one) { return serves(one) && skipped-- == 0; });
    const bool is_own = cable.from == router_;
    return {state_.wiring.port_of_link[is_own ? cable.link : links_.local(router_, cable.from)],
            is_own ? after_global : after_local};
  }

  State& state_;
  const traffic::DragonflyLinks& links_;
  const Packet& packet_;
  Time now_;
  std::uint32_t node_, destination_;
  graphs::Vertex router_;
  std::uint32_t group_, last_group_;
};

}  // namespace

std::uint32_t next_dragonfly_port(State& state, std::uint32_t node, Packet& packet, Time now) {
  const std::uint32_t destination = packet.route % (1 << node_bits);
  if (node == destination) return nowhere;
  if (!state.wiring.nodes[node].forwards) return state.wiring.nodes[node].first_port;
  const auto [port, leg] =
      DragonflyRouter(state, node, packet, destination, now).step(static_cast<Leg>(packet.route >> node_bits));
  packet.route = destination | static_cast<std::uint32_t>(leg) << node_bits;
  return port;
}

}  // namespace tailbound::packets
