#pragma once

#include <optional>
#include <string>

#include "host/stragglers/outcome.hpp"

namespace tailbound::stragglers {

/// A kind of step that a run meets too seldom for its mean to be near normal.
struct RareStep {
  std::string what;    ///< "a spike"
  double probability;  ///< in one step
};

/// From the model, and not from the sample, which cannot show what it has not met. Nothing if the interval is sound.
/// See docs/methods/stragglers.md.
[[nodiscard]] std::optional<RareStep> find_rare_step(const Scenario& scenario, const Outcome& outcome,
                                                     double standard_error);

}  // namespace tailbound::stragglers
