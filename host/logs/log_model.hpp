#pragma once

// A log as time = the step's level x the rank's factor x a residual. See docs/methods/logs.md.

#include <string>
#include <vector>

#include "host/logs/step_log.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::logs {

struct RankModel {
  double mean_s = 0;
  double factor = 1;  ///< the factors' mean is 1
  double median = 1;  ///< of its times over the steps' levels
  bool suspect = false;
};

struct LogModel {
  double mean_s = 0;
  std::vector<RankModel> ranks;
  std::vector<double> residuals;  ///< rank by rank; their mean is 1

  [[nodiscard]] std::vector<double> factors() const;
  [[nodiscard]] std::size_t suspects() const;
};

/// With `keep_suspects` false, the model is that of the other ranks.
[[nodiscard]] LogModel model_log(const StepLog& log, bool keep_suspects, Warnings& warnings);

}  // namespace tailbound::logs
