#pragma once

// The questions that take more than one run of a scenario.

#include <string>
#include <vector>

#include "host/stragglers/outcome.hpp"

namespace tailbound::stragglers {

/// The name that `--solve` gives, or nothing if it was left out. Refuses a request that it does not fit.
[[nodiscard]] std::string read_sought(const BarrierRequest& request);

struct Solution {
  Scenario scenario;  ///< at the value found, or else at the nearest that exists
  Field largest;      ///< such as max_cv
};

/// The largest value at which the loss stays within the scenario's budget.
[[nodiscard]] Solution solve(const Scenario& scenario, const std::string& sought, kernels::Engine& engine,
                             std::vector<std::string>& warnings);

/// What draining the sick nodes would save, and when that pays for a restart. Nothing without `--restart`.
[[nodiscard]] Row drain_columns(const Scenario& scenario, const Outcome& outcome, kernels::Engine& engine);

/// The steps after which a gain has paid for a restart.
[[nodiscard]] double steps_to_pay(double restart_s, double gain_s);

/// How far a forecast from a log moves when the log is resampled. Nothing unless it has more ranks than the log
/// samples.
[[nodiscard]] Row resampling_columns(const Scenario& scenario, std::vector<std::string>& warnings);

}  // namespace tailbound::stragglers
