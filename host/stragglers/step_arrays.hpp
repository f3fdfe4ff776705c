#pragma once

// From a fleet to the flat arrays that a back end samples.

#include "host/stragglers/fleet.hpp"
#include "host/stragglers/step_distribution.hpp"
#include "kernels/barrier/step_model.hpp"

namespace tailbound::stragglers {

/// The kernels number ranks in 32 bits.
inline constexpr std::int64_t most_direct_ranks = 2'000'000'000;

/// A rank's time at the far end of every table, with every event.
[[nodiscard]] double longest_draw(const Fleet& fleet, kernels::Sampling sampling);
/// Refuses a fleet that is too large to draw rank by rank. It stands for a job of `job_ranks`.
void check_direct_size(const Fleet& fleet, std::int64_t job_ranks);

/// All that slows each rank.
[[nodiscard]] kernels::StepArrays rank_arrays(const Fleet& fleet);
/// Sets the spikes of `arrays` to those of a fleet, which may have more ranks than they do.
void set_spikes(const Fleet& fleet, kernels::StepArrays& arrays);
/// `rank_arrays`, with the rejection thresholds that speed up a barrier.
[[nodiscard]] kernels::StepArrays direct_arrays(const Fleet& fleet);
[[nodiscard]] kernels::StepArrays order_arrays(const StepDistribution& distribution, std::uint64_t seed);

}  // namespace tailbound::stragglers
