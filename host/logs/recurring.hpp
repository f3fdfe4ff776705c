#pragma once

// Steps such as checkpoints and evaluations, which come no more often in a larger job. See docs/methods/logs.md.

#include <optional>
#include <vector>

#include "host/logs/timeline.hpp"

namespace tailbound::logs {

struct Recurring {
  std::vector<std::size_t> steps;    ///< ascending
  std::vector<std::size_t> regular;  ///< all the others
  std::optional<double> period;      ///< of the costliest series, in the log's own step numbers
  std::size_t without_period = 0;
};

[[nodiscard]] Recurring find_recurring(const Timeline& timeline);

}  // namespace tailbound::logs
