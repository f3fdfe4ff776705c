#pragma once

// Ranks that are alike and wait for each other need one draw, from the distribution of their slowest.

#include "host/stragglers/sync.hpp"

namespace tailbound::stragglers {

/// The largest divisor of `ranks` such that each run of that many shares its lasting factor, its node and its rack.
[[nodiscard]] std::int64_t alike_ranks(const Fleet& fleet, std::int64_t ranks);

/// The fleet with one rank for each such run, and without its spikes.
[[nodiscard]] Fleet merged_ranks(const Fleet& fleet, std::int64_t run);

struct CoupledFleet {
  Fleet fleet;
  SyncPlan sync;
};

/// The smallest fleet whose steps have the same distribution. It is the same one unless there are replicas or racks.
[[nodiscard]] CoupledFleet fewest_draws(const Fleet& fleet, const SyncPlan& sync);

}  // namespace tailbound::stragglers
