#pragma once

#include <string>
#include <vector>

#include "host/logs/log_model.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::logs {

/// What the log's own steps show, over those in which every rank has a time.
class Replay {
 public:
  Replay(const StepLog& log, const LogModel& model, Warnings& warnings);

  [[nodiscard]] bool empty() const { return steps_.empty(); }
  /// One minus the mean time over the mean of the steps' maxima.
  [[nodiscard]] double observed_loss() const;
  /// For each group of ranks, the seconds that a step saves if its slow ranks have the median factor in place of their
  /// own. `group_of` is by rank, and below `groups`.
  [[nodiscard]] std::vector<double> gains_s(const std::vector<std::size_t>& group_of, std::size_t groups) const;

 private:
  const StepLog& log_;
  std::vector<double> cures_;  // by rank: what its times are multiplied by
  std::vector<std::size_t> steps_;
};

}  // namespace tailbound::logs
