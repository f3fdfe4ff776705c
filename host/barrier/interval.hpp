#pragma once

#include <optional>
#include <string>
#include <vector>

#include "host/barrier/scenario.hpp"
#include "host/barrier/step_law.hpp"
#include "host/barrier/step_tally.hpp"

namespace tailbound::stragglers {

/// Half the width of the 95% interval of a simulated mean, or nothing where there is no such interval. Adds a warning
/// for each reason to doubt it. `law` may be null.
[[nodiscard]] std::optional<double> half_interval(const Scenario& scenario, const StepTally& tally, const StepLaw* law,
                                                  std::vector<std::string>& warnings);

}  // namespace tailbound::stragglers
