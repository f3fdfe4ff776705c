#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/barrier/scenario.hpp"
#include "host/barrier/step_law.hpp"
#include "host/barrier/step_tally.hpp"
#include "kernels/engine.hpp"

namespace tailbound::stragglers {

/// What is known of a scenario's step time: its law, a sample, or both.
struct Outcome {
  std::optional<StepLaw> law;
  std::optional<StepTally> tally;
};

[[nodiscard]] Outcome run_scenario(const Scenario& scenario, kernels::Engine& engine);

/// The one row of means, quantiles and losses.
[[nodiscard]] Row summary_row(const Scenario& scenario, const Outcome& outcome, std::vector<std::string>& warnings);

/// Points of the survival function: through the body, and eight a decade down the tail.
[[nodiscard]] std::vector<Row> tail_rows(const Scenario& scenario, const Outcome& outcome);

}  // namespace tailbound::stragglers
