#pragma once

// From a fleet to the flat arrays that a back end samples.

#include <string_view>

#include "host/stragglers/fleet.hpp"
#include "host/stragglers/step_distribution.hpp"
#include "kernels/barrier/step_model.hpp"

namespace tailbound::stragglers {

/// The kernels number ranks in 32 bits.
inline constexpr std::int64_t most_direct_ranks = 2'000'000'000;

/// Refuses a fleet whose deepest draw would overflow a float. `what` names it.
void check_fits_float(const Fleet& fleet, kernels::Sampling sampling, std::string_view what);
/// Refuses a fleet that is too large to draw rank by rank.
void check_direct_size(const Fleet& fleet);

[[nodiscard]] kernels::StepArrays direct_arrays(const Fleet& fleet);
[[nodiscard]] kernels::StepArrays order_arrays(const StepDistribution& distribution, std::uint64_t seed);

}  // namespace tailbound::stragglers
