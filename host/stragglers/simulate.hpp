#pragma once

#include "host/stragglers/scenario.hpp"

#include "kernels/barrier/step_tally.hpp"
#include "kernels/engine.hpp"

namespace tailbound::stragglers {

/// Draws and tallies steps, or under `order` rounds, that are independent. Its memory does not grow with them.
[[nodiscard]] kernels::StepTally simulate(const Scenario& scenario, const kernels::StepArrays& arrays,
                                          kernels::Engine& engine);

}  // namespace tailbound::stragglers
