#pragma once

#include "host/packets/state.hpp"
#include "kernels/engine.hpp"

namespace tailbound::packets {

/// Runs until nothing is left to happen, and returns the time by which that was so. `expected` is a guess at that time,
/// which spaces the queues' histories.
Time simulate(State& state, Time expected, kernels::Engine& engine);

}  // namespace tailbound::packets
