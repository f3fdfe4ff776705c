#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "host/noise/noise.hpp"
#include "host/stragglers/sync.hpp"
#include "support/text/spec.hpp"
#include "tailbound/barrier.hpp"

namespace tailbound::stragglers {

enum class Method { exact, order, direct };

/// One combination of a request's lists. A flag that was left out, and has no default to show, is empty here.
struct Choice {
  double ranks = 1;
  noise::Noise noise;
  Settings sick;
  Settings spike;
  Sync sync;
  std::optional<double> rank_spread, ranks_per_node, mean_s, steps, restart_s, budget;
  std::string method;
};

/// A choice, checked and ready to run.
struct Scenario {
  Choice choice;
  Fleet fleet;
  Sync sync;
  double mean_s = 1;
  Method method = Method::exact;
  std::uint64_t steps = 0;  ///< whole rounds of them

  /// Whether a round depends on the one before.
  [[nodiscard]] bool dependent() const { return sync.drifts() || (fleet.sick.episode > 0 && fleet.sick.prob > 0); }
  /// Whether `direct` needs a clock for each rank.
  [[nodiscard]] bool uses_clocks() const { return !sync.is_barrier() || dependent(); }
  /// The share of the work that is not thrown away.
  [[nodiscard]] double kept_share() const { return 1 - sync.rule.dropped / static_cast<double>(fleet.ranks); }
  /// The columns that say which combination this is.
  [[nodiscard]] Row inputs() const;
  /// For the progress line.
  [[nodiscard]] std::string task() const;
};

[[nodiscard]] Scenario make_scenario(const Choice& choice, std::uint64_t seed, std::vector<std::string>& warnings);

/// Refuses a request with any fault, before anything has run.
[[nodiscard]] std::vector<Scenario> read_scenarios(const BarrierRequest& request, std::uint64_t seed,
                                                   std::vector<std::string>& warnings);

/// The keys of `--sick` that `--solve` can seek.
extern const Key sick_prob_key;
extern const Key sick_factor_key;

}  // namespace tailbound::stragglers
