#pragma once

// `next_clock` for wide devices. The thread that draws four ranks also moves their clocks, so work is never stored.
//
// While a replica's clocks fit in a team's shared memory, the team keeps them there and loops over the steps, and small
// replicas share a team. A larger replica is spread over many teams, and takes one launch per step.
//
// A group's clock is a start that its ranks share, plus the longest of their work. Rounding never reverses an order, so
// that is also the maximum of the start plus each rank's work, which the ranks find with atomics and no scan.

#include "kernels/clocks/step_tile.hpp"

namespace tailbound::kernels {

/// How one replica's clocks lie, and what it carries from tile to tile besides them.
struct ClockLayout {
  std::uint32_t units;
  Divisor group;
  Divisor sides[most_halo_dims];
  double* history;     ///< by replica
  float* last_growth;  ///< by replica, in the step before the tile

  /// The latest of a unit's own clock and its neighbours'.
  [[nodiscard]] TAILBOUND_PORTABLE float latest_around(const SyncRule& rule, const float* clocks,
                                                       std::uint32_t unit) const {
    float latest = clocks[unit];
    std::uint32_t stride = 1;
    std::uint32_t rest = unit;
    for (std::uint32_t dim = 0; dim < most_halo_dims; ++dim) {
      if (dim >= rule.dims) break;
      const auto [line, place] = sides[dim].divide(rest);
      const std::uint32_t last = sides[dim].value() - 1;
      latest = larger(latest, clocks[place == 0 ? unit + last * stride : unit - stride]);
      latest = larger(latest, clocks[place == last ? unit - last * stride : unit + stride]);
      stride *= sides[dim].value();
      rest = line;
    }
    return latest;
  }

  /// Moves the clocks of one block of ranks, and returns the latest. Under groups, `to` must start as `no_time`.
  TAILBOUND_PORTABLE float advance(const StepTile& tile, ReplicaStep cell, std::uint32_t block, Pace pace,
                                   const float* from, float* to) const {
    const Float4 work = tile.work(cell, block);
    const std::uint32_t count = tile.workers_in(block);
    auto [unit, place] = group.divide(block * block_ranks);
    float latest = no_time;
    float longest = no_time;
    for (std::uint32_t i = 0; i < count; ++i) {
      longest = larger(longest, work.at(i));
      if (++place < group.value() && i + 1 < count) continue;
      const float clock = larger(latest_around(tile.rule, from, unit) - pace.latest, pace.gate) + longest;
      if (group.value() == 1) {
        to[unit] = clock;
      } else {
        atomic_max(to + unit, clock);
      }
      latest = larger(latest, clock);
      longest = no_time;
      place = 0;
      ++unit;
    }
    return latest;
  }
};

/// A team takes whole replicas through all the steps of a tile.
struct AdvanceReplicas {
  static constexpr const char* label = "advance_replicas";
  StepTile tile;
  ClockLayout layout;
  std::uint32_t team_replicas;
  float* clocks;

  [[nodiscard]] std::uint32_t shared_bytes() const {
    return team_replicas * (sizeof(Pace) + (1 + 2 * layout.units) * sizeof(float));
  }

  template <class Team>
  TAILBOUND_PORTABLE void operator()(const Team& team) const {
    const std::uint32_t first = team.index() * team_replicas;
    const std::uint32_t replicas = smaller(team_replicas, tile.replicas.count - first);
    const std::uint32_t units = replicas * layout.units;
    auto* const paces = static_cast<Pace*>(team.shared());
    auto* const latest = reinterpret_cast<float*>(paces + replicas);
    float* from = latest + replicas;
    float* to = from + units;
    team.for_each(units, [&](std::uint32_t i) { from[i] = clocks[first * layout.units + i]; });

    StepCount done = tile.done;
    for (std::uint32_t step = 0; step < tile.steps; ++step) {
      if (layout.group.value() > 1) team.for_each(units, [&](std::uint32_t i) { to[i] = no_time; });
      team.for_each(replicas, [&](std::uint32_t i) {
        const float growth = step == 0 ? layout.last_growth[first + i] : latest[i];
        if (step > 0) tile.growth[tile.index({step - 1, first + i})] = growth;
        paces[i] = next_pace(tile.rule, done, growth, layout.history + (first + i) * tile.rule.history());
        latest[i] = no_time;
      });
      team.for_each(replicas * tile.blocks.value(), [&](std::uint32_t item) {
        const auto [i, block] = tile.blocks.divide(item);
        const std::uint32_t offset = i * layout.units;
        atomic_max(latest + i, layout.advance(tile, {step, first + i}, block, paces[i], from + offset, to + offset));
      });
      float* const spent = from;
      from = to;
      to = spent;
      done = done.next(tile.rule);
    }
    team.for_each(replicas, [&](std::uint32_t i) { tile.growth[tile.index({tile.steps - 1, first + i})] = latest[i]; });
    team.for_each(units, [&](std::uint32_t i) { clocks[first * layout.units + i] = from[i]; });
  }
};

struct LatestClock {
  float time = no_time;

  TAILBOUND_PORTABLE void merge(const LatestClock& other) { time = larger(time, other.time); }
};

/// A team takes a slice of one replica through one step. The step's growth must start as `no_time`.
struct AdvanceStep {
  static constexpr const char* label = "advance_step";
  StepTile tile;
  ClockLayout layout;
  Divisor slices;  ///< of one replica
  std::uint32_t step;
  StepCount done;  ///< before this step
  const float* from;
  float* to;
  float* next_to;  ///< under groups, the copy to make ready for the next step

  template <class Team>
  TAILBOUND_PORTABLE void operator()(const Team& team) const {
    const Divisor::Division place = slices.divide(team.index());
    const ReplicaStep cell{step, place.quotient};
    const std::uint32_t first = place.remainder * tuning::team_threads;
    const std::uint32_t offset = cell.replica * layout.units;
    const float growth =
        step == 0 ? layout.last_growth[cell.replica] : tile.growth[tile.index({step - 1, cell.replica})];
    team.template reduce<LatestClock>(
        smaller(tuning::team_threads, tile.blocks.value() - first),
        [&](std::uint32_t i, LatestClock& latest) {
          const std::uint32_t block = first + i;
          const Pace pace =
              next_pace(tile.rule, done, growth, layout.history + cell.replica * tile.rule.history(), block == 0);
          latest.merge({layout.advance(tile, cell, block, pace, from + offset, to + offset)});
          // Groups have two ranks or more, so there are at most two for each block.
          for (std::uint32_t unit = 2 * block; next_to != nullptr && unit < smaller(2 * block + 2, layout.units);
               ++unit)
            next_to[offset + unit] = no_time;
        },
        [&](const LatestClock& latest) { atomic_max(tile.growth + tile.index(cell), latest.time); });
  }
};

}  // namespace tailbound::kernels
