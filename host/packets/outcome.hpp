#pragma once

#include "host/packets/connections.hpp"
#include "host/packets/state.hpp"

namespace tailbound::packets {

/// Fills in what a finished run shows. `end` is when its last event had happened.
void read_outcome(const State& state, const RoutedTraffic& routed, const FlowModel& model, Time end,
                  PacketResult& result);

}  // namespace tailbound::packets
