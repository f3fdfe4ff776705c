#pragma once

#include <cstdint>
#include <string>

#include "host/barrier/step_tally.hpp"
#include "kernels/engine.hpp"

namespace tailbound::stragglers {

/// Draws and tallies the first `steps` steps. Its memory does not grow with them.
[[nodiscard]] StepTally simulate(const kernels::StepArrays& arrays, std::uint64_t steps, kernels::Engine& engine,
                                 const std::string& task);

}  // namespace tailbound::stragglers
