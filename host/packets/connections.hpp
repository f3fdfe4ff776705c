#pragma once

#include "host/packets/paths.hpp"
#include "host/packets/transport.hpp"
#include "host/traffic/pattern.hpp"

namespace tailbound::packets {

/// A pattern's flows, and their queue pairs.
struct RoutedTraffic {
  std::vector<traffic::Flow> flows;     ///< by their numbers
  std::vector<Connection> connections;  ///< `Fabric::parts` for each flow, in the same order
};

/// Refuses a pattern that is too large to simulate, before it allocates.
void check_traffic_size(const traffic::Fabric& fabric, const traffic::Pattern& pattern, const Rules& rules);

/// Adds the routes to `paths`. Refuses flows that cannot arrive, or that take too many packet-hops on those routes.
[[nodiscard]] RoutedTraffic connect(const Wiring& wiring, const traffic::Pattern& pattern, const Rules& rules,
                                    Paths& paths);

/// The time of a connection of one step that has hashed routes to itself, and no window.
[[nodiscard]] Time time_alone(const Connection& connection, const Wiring& wiring, const Paths& paths,
                              const Rules& rules);

}  // namespace tailbound::packets
