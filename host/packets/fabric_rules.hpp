#pragma once

#include "graphs/network_case.hpp"
#include "host/packets/wiring.hpp"

namespace tailbound::packets {

/// Adds the rules that follow from a fabric's longest routes: the virtual channels, and the round trip by which Ultra
/// Ethernet sizes its queues and windows. No route of the job has more than `most_links`. Refuses too many channels.
[[nodiscard]] Rules fit_to_fabric(Rules rules, std::uint32_t classes, std::uint32_t most_links, const Wiring& wiring,
                                  const graphs::NetworkCase& network, Context& context);

}  // namespace tailbound::packets
