#pragma once

#include <vector>

#include "tailbound/logs.hpp"

namespace tailbound::logs {

/// Steps that come at a fixed distance.
struct PeriodicSteps {
  double period = 0;  ///< in the log's own step numbers
  std::vector<std::size_t> steps;
};

/// The series of steps whose `peaks` are too high for chance, the clearest first. `known` marks the steps that are
/// recurring for another reason, of which three in a row are enough.
[[nodiscard]] std::vector<PeriodicSteps> find_periods(const StepLog& log, const std::vector<double>& peaks,
                                                      const std::vector<bool>& known);

}  // namespace tailbound::logs
