#pragma once

#include <cmath>
#include <string>

#include "kernels/engine.hpp"
#include "tailbound/logs.hpp"

namespace tailbound::logs {

/// The most cells, steps times ranks, in a log.
inline constexpr double most_cells = 1e9;

/// `time_setting` is what a message suggests when the column of times is in doubt.
[[nodiscard]] StepLog read_log_files(const LogFiles& source, const std::string& time_setting, kernels::Engine& engine);

/// Refuses a log whose sizes disagree, that has a negative or infinite time, or that has a step or rank without a time.
void check_log(const StepLog& log);

/// A log that was given in memory, without the steps and ranks that have no time, and then without its first steps.
[[nodiscard]] StepLog tidied(const StepLog& log, std::size_t skip_steps, Warnings& warnings);

}  // namespace tailbound::logs
