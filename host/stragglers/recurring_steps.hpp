#pragma once

#include <functional>

#include "host/stragglers/outcome.hpp"

namespace tailbound::stragglers {

/// The distribution of a step's time, or of a round's over its steps, with a log's recurring steps mixed in.
class WithRecurringSteps {
 public:
  /// Of the outcome's sample if `sampled`, and otherwise of its exact distribution. It refers to the outcome.
  WithRecurringSteps(const Scenario& scenario, const Outcome& outcome, bool sampled);

  /// The probability of a longer time.
  [[nodiscard]] double survival(double time) const;
  /// The least time that is exceeded with no more than that probability.
  [[nodiscard]] double quantile(double above) const;

 private:
  std::function<double(double)> regular_survival_;
  std::vector<noise::Atom> delays_;  // the first is none
};

}  // namespace tailbound::stragglers
