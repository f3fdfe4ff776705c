#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/stragglers/replicas.hpp"
#include "host/stragglers/step_distribution.hpp"

namespace tailbound::stragglers {

/// What is known of a scenario's step time, in units of the mean: its exact distribution, a sample, or both.
struct Outcome {
  std::optional<StepDistribution> distribution;
  std::optional<ClockTally> sample;
  std::uint64_t warm_up = 0;

  /// The sample's, or else the exact distribution's.
  [[nodiscard]] double mean() const;
};

[[nodiscard]] Outcome run_scenario(const Scenario& scenario, kernels::Engine& engine);

[[nodiscard]] double loss_of(const Scenario& scenario, double mean);

/// A row of results, between the columns that say what was run and how far to trust it.
[[nodiscard]] Row framed(const Scenario& scenario, const Row& results);

/// The means, quantiles and losses.
[[nodiscard]] Row summary_columns(const Scenario& scenario, const Outcome& outcome, std::vector<std::string>& warnings);

/// Points of the survival function: through the body, and eight a decade down the tail.
[[nodiscard]] std::vector<Row> tail_rows(const Scenario& scenario, const Outcome& outcome);

}  // namespace tailbound::stragglers
