#pragma once

#include "host/packets/state.hpp"

namespace tailbound::packets {

/// Once nothing can move: nodes, each of which holds packets for the next and may not send them. The last waits for the
/// first. It is empty if no packet is stuck.
[[nodiscard]] std::vector<std::string> find_deadlock(const State& state);

/// Why flows did not end, given that cycle.
[[nodiscard]] std::string why_stuck(const std::vector<std::string>& cycle);

}  // namespace tailbound::packets
