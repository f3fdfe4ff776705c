#pragma once

// The scalar definition of coupled clocks: every back end gives these bits. See docs/methods/synchronisation.md.
//
// A replica keeps the time at which each rank, or each group of ranks, finished its last step. In a step a rank starts
// at the latest of its own clock, its neighbours' (under a halo) and a gate that all share, and then does its work. One
// rule for the gate gives every pattern. Clocks are floats, so each step takes the latest of them away from all.
//
// In a job with tensor or pipeline parallelism, the ranks that hold one copy of the model move as one. The rule
// then couples those copies, which it calls workers, and a worker's work is that of its slowest rank.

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
  std::uint32_t group = 1;  ///< workers that meet in every step, and so share a clock
  std::uint32_t dropped = 0;
  std::uint32_t dims = 0;
  std::uint32_t sides[most_halo_dims] = {};  ///< the first varies fastest; a device has no std::array
  /// A worker has `tp` neighbouring ranks in each of `pp` equal parts of the fleet.
  std::uint32_t tp = 1;
  std::uint32_t pp = 1;

  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t worker_ranks() const { return tp * pp; }
  /// The steps between two meetings of everyone, or 1 where there are none.
  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t round_steps() const {
    return coupling == Coupling::rounds ? period : 1;
  }
  /// The entries of a replica's history: a ring in which no step writes an entry that it also reads.
  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t history() const {
    return coupling == Coupling::stale ? period + 2 : 0;
  }
};

/// How many steps are done.
struct StepCount {
  std::uint64_t steps = 0;
  std::uint32_t phase = 0;  ///< `steps` modulo the length of the history or of a round, kept to save the division

  [[nodiscard]] TAILBOUND_PORTABLE StepCount next(const SyncRule& rule) const {
    return {steps + 1, phase + 1 == larger(rule.history(), rule.round_steps()) ? 0 : phase + 1};
  }
};

/// What a replica carries from one step to the next besides its clocks. It starts as zeros, as they do.
struct Pace {
  float latest;  ///< of the clocks
  float gate;    ///< no rank starts before `latest + gate`
};

/// Whether a node is sick in a step of a replica. The first step draws from the steady state.
TAILBOUND_PORTABLE bool in_episode(const StepModel& model, RandomStream stream, std::uint32_t node, bool first_step,
                                   bool was_sick) {
  if (first_step) return strikes(model.sick, stream, node);
  return was_sick ? draw(stream, Purpose::recover, node).wide(0) > model.recovery : strikes(model.falls, stream, node);
}

/// The next value of one clock, from all the clocks and all the workers' work.
TAILBOUND_PORTABLE float next_clock(const SyncRule& rule, std::uint32_t workers, std::uint32_t unit,
                                    const float* clocks, const float* work, Pace pace) {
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
  for (std::uint32_t worker = unit * rule.group; worker < smaller(workers, (unit + 1) * rule.group); ++worker)
    longest = larger(longest, work[worker]);
  return larger(start - pace.latest, pace.gate) + longest;
}

/// The pace after the steps `done`, the last of which moved the latest clock on by `latest`. `history` keeps the whole
/// time after each of the last few steps. Any number of threads may ask at once, if just one of them `records`.
TAILBOUND_PORTABLE Pace next_pace(const SyncRule& rule, StepCount done, float latest, double* history,
                                  bool records = true) {
  if (done.steps == 0) return {0, 0};
  if (rule.coupling == Coupling::halo) return {latest, no_time};
  if (rule.coupling != Coupling::stale) return {latest, done.phase == 0 ? 0 : no_time};
  const auto steps_ago = [&](std::uint32_t steps) {
    return history[done.phase >= steps ? done.phase - steps : done.phase + rule.history() - steps];
  };
  const double now = (done.steps == 1 ? 0 : steps_ago(1)) + latest;
  if (records) history[done.phase] = now;
  if (done.steps <= rule.period) return {latest, no_time};
  return {latest, rule.period == 0 ? 0 : static_cast<float>(steps_ago(rule.period) - now)};
}

/// Adds up how far one replica's steps move its latest clock. It starts as zeros.
struct RoundSum {
  double growth;  ///< in the round that is under way
  double total;   ///< of the measured rounds' times

  /// Takes the last of the steps `done`. If that ends a measured round, calls `keep` with its time per step.
  template <class Keep>
  TAILBOUND_PORTABLE void add(const SyncRule& rule, StepCount done, float latest, bool measured, const Keep& keep) {
    growth += latest;
    if (rule.round_steps() > 1 && done.phase != 0) return;
    const double time = rule.round_steps() > 1 ? growth / rule.round_steps() : growth;
    growth = 0;
    if (!measured) return;
    total += time;
    keep(static_cast<float>(time));
  }
};

/// Replicas that run side by side. The i-th takes its draws from the steps `first_step + i * stride` and on.
struct Replicas {
  std::uint64_t first_step = 0;
  std::uint64_t stride = 0;
  std::uint32_t count = 1;

  /// The number of the draws of a replica's `step`-th step.
  [[nodiscard]] TAILBOUND_PORTABLE std::uint64_t step_number(std::uint32_t replica, std::uint64_t step) const {
    return first_step + replica * stride + step;
  }
};

}  // namespace tailbound::kernels
