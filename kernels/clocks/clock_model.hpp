#pragma once

// The scalar definition of coupled clocks: every back end gives these bits. See docs/methods/synchronisation.md.
//
// A replica keeps the time at which each rank, or each group of ranks, finished its last step. In a step a rank starts
// at the latest of its own clock, its neighbours' (under a halo) and a gate that all share, and then does its work. One
// rule for the gate gives every pattern. Clocks are floats, so each step takes the latest of them away from all.

#include "kernels/barrier/step_time.hpp"

namespace tailbound::kernels {

enum class Coupling : std::uint32_t {
  rounds,  ///< everyone meets every `period` steps
  stale,   ///< no one starts more than `period` steps ahead of the slowest
  halo,    ///< each waits for its neighbours on a periodic grid
  drop,    ///< a step ends when all but `dropped` have finished, and no clock is kept
};

inline constexpr std::uint32_t most_halo_dims = 6;

struct SyncRule {
  Coupling coupling = Coupling::rounds;
  std::uint32_t period = 1;
  std::uint32_t group = 1;  ///< ranks that meet in every step, and so share a clock
  std::uint32_t dropped = 0;
  std::uint32_t dims = 0;
  std::uint32_t sides[most_halo_dims] = {};  ///< the first varies fastest; a device has no std::array

  /// The entries of a replica's history.
  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t history() const {
    return coupling == Coupling::stale ? period + 1 : 1;
  }
};

/// What a replica carries from one step to the next besides its clocks. It starts as zeros, as they do.
struct Pace {
  float latest;  ///< of the clocks
  float gate;    ///< no rank starts before `latest + gate`
};

/// Whether a node is sick in a step of a replica. The first step draws from the steady state.
TAILBOUND_PORTABLE bool in_episode(const StepModel& model, Moment at, std::uint32_t node, bool first_step,
                                   bool was_sick) {
  if (first_step) return strikes(model.sick, at, node);
  return was_sick ? draw(at, Purpose::recover, node).wide(0) > model.recovery : strikes(model.falls, at, node);
}

/// A rank's work from its undisturbed time. `sick_nodes` is null unless sickness comes in episodes.
TAILBOUND_PORTABLE float disturbed(const StepModel& model, Moment at, std::uint32_t rank, float time,
                                   const std::uint8_t* sick_nodes) {
  if (model.sick.units > 0) {
    const std::uint32_t node = rank / model.ranks_per_node;
    if (sick_nodes != nullptr ? sick_nodes[node] != 0 : strikes(model.sick, at, node)) time *= model.sick_factor;
  }
  return strikes(model.spike, at, rank) ? time + model.spike_delay : time;
}

/// The next value of one clock, from all the clocks and all the ranks' work.
TAILBOUND_PORTABLE float next_clock(const SyncRule& rule, std::uint32_t ranks, std::uint32_t unit, const float* clocks,
                                    const float* work, Pace pace) {
  float start = clocks[unit];
  std::uint32_t stride = 1;
  for (std::uint32_t dim = 0; dim < most_halo_dims; ++dim) {
    if (dim >= rule.dims) break;
    const std::uint32_t last = rule.sides[dim] - 1;
    const std::uint32_t place = unit / stride % rule.sides[dim];
    start = larger(start, clocks[place == 0 ? unit + last * stride : unit - stride]);
    start = larger(start, clocks[place == last ? unit - last * stride : unit + stride]);
    stride *= rule.sides[dim];
  }
  float longest = no_time;
  for (std::uint32_t rank = unit * rule.group; rank < smaller(ranks, (unit + 1) * rule.group); ++rank)
    longest = larger(longest, work[rank]);
  return larger(start - pace.latest, pace.gate) + longest;
}

/// The pace after `steps` steps, the last of which moved the latest clock on by `latest`. `history` keeps the whole
/// time after each of the last few steps.
TAILBOUND_PORTABLE Pace next_pace(const SyncRule& rule, std::uint64_t steps, float latest, double* history) {
  if (rule.coupling == Coupling::halo) return {latest, no_time};
  if (rule.coupling != Coupling::stale) return {latest, steps % rule.period == 0 ? 0 : no_time};
  const double now = (steps == 1 ? 0 : history[(steps - 1) % rule.history()]) + latest;
  history[steps % rule.history()] = now;
  return {latest,
          steps <= rule.period ? no_time : static_cast<float>(history[(steps - rule.period) % rule.history()] - now)};
}

/// The float that `larger_count` others exceed at most, found bit by bit from `count_at_least(ordered_bits)`.
template <class Count>
TAILBOUND_PORTABLE float kth_largest(std::uint32_t larger_count, const Count& count_at_least) {
  std::uint32_t key = 0;
  for (std::uint32_t bit = 1U << 31; bit != 0; bit /= 2) {
    if (count_at_least(key | bit) > larger_count) key |= bit;
  }
  return unordered(key);
}

/// Replicas that run side by side. The i-th takes its draws from the steps `first_step + i * stride` and on.
struct Replicas {
  std::uint64_t first_step = 0;
  std::uint64_t stride = 0;
  std::uint32_t count = 1;
};

}  // namespace tailbound::kernels
