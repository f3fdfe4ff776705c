#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/stragglers/fleet.hpp"
#include "kernels/clocks/clock_model.hpp"
#include "tailbound/table.hpp"

namespace tailbound::stragglers {

/// A pattern of synchronisation.
struct Sync {
  std::string spec = "barrier";
  Row columns;
  kernels::SyncRule rule;  ///< a halo's sides are set by `fitted`

  [[nodiscard]] std::uint32_t round_steps() const { return rule.round_steps(); }
  /// Whether ranks can drift apart for good, so that no single step has a time.
  [[nodiscard]] bool drifts() const {
    return rule.coupling == kernels::Coupling::stale || rule.coupling == kernels::Coupling::halo;
  }
  [[nodiscard]] bool is_barrier() const { return !drifts() && rule.period == 1 && rule.dropped == 0; }
};

[[nodiscard]] std::vector<Sync> read_sync(std::string_view spec);

/// The pattern for this many ranks. Refuses one that cannot serve them.
[[nodiscard]] Sync fitted(Sync sync, std::int64_t ranks, std::vector<std::string>& warnings);

/// A fleet whose `StepDistribution` is that of a round's time over its steps; nothing where no such distribution is
/// known.
[[nodiscard]] std::optional<Fleet> exactly_solvable_fleet(const Fleet& fleet, const Sync& sync);

}  // namespace tailbound::stragglers
