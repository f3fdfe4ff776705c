#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "host/noise/distribution.hpp"

namespace tailbound::stragglers {

/// At most one of `count` and `prob` is above 0.
struct Sickness {
  std::int64_t count = 0;  ///< the first nodes, always
  double prob = 0;         ///< of each node, in each step
  double factor = 1;
};

struct Spikes {
  double prob = 0;  ///< of each rank, in each step
  double delay = 0;
};

/// The ranks of a job and all that slows them. Times are in units of the mean. See docs/methods/stragglers.md.
struct Fleet {
  std::int64_t ranks = 1;
  std::int64_t ranks_per_node = 1;  ///< at most `ranks`
  noise::Distribution work;
  double rank_spread = 0;
  Sickness sick;
  Spikes spike;
  std::uint64_t seed = 1;

  [[nodiscard]] std::int64_t nodes() const { return (ranks + ranks_per_node - 1) / ranks_per_node; }
  [[nodiscard]] std::int64_t always_sick_ranks() const { return std::min(ranks, sick.count * ranks_per_node); }

  // The lasting factors are a sorted list, slowest first, in which each rank has a place.

  /// The factor at a place, which may lie between two ranks.
  [[nodiscard]] double factor_at(double place) const;
  /// The always-sick ranks take the places from here on.
  [[nodiscard]] std::int64_t first_sick_place() const { return (ranks - always_sick_ranks()) / 2; }
  /// Each rank's place, as the seed deals them.
  [[nodiscard]] std::vector<std::uint32_t> dealt_places() const;

  /// The mean of a rank's time, over ranks and steps.
  [[nodiscard]] double mean_work() const;
  /// The most that a time can be multiplied by.
  [[nodiscard]] double largest_factor() const { return factor_at(0) * sick.factor; }
};

}  // namespace tailbound::stragglers
