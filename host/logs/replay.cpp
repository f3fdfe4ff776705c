#include "host/logs/replay.hpp"

#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {

Replay::Replay(const StepLog& log, const LogModel& model, Warnings& warnings) : log_(log), cures_(model.factors()) {
  const double typical = median_of(cures_);
  for (double& cure : cures_) cure = std::min(typical / cure, 1.0);
  for (std::size_t step = 0; step < log.steps; ++step) {
    if (log.of_step(step).size() == log.ranks.size()) steps_.push_back(step);
  }
  if (steps_.size() == log.steps) return;
  warnings.add("incomplete-steps",
               text_of("{}: {} of its {} steps are incomplete, lacking some rank's time, and are left out of "
                       "observed_loss and gain_s",
                       log.name, log.steps - steps_.size(), log.steps));
}

double Replay::observed_loss() const {
  double waits = 0;
  double maxima = 0;
  for (const std::size_t step : steps_) {
    check_cancelled();
    std::vector<double> times = log_.of_step(step);
    const double latest = std::ranges::max(times);
    for (double& time : times) time = latest - time;
    waits += mean_of(times);
    maxima += latest;
  }
  return waits / maxima;
}

std::vector<double> Replay::gains_s(const std::vector<std::size_t>& group_of, std::size_t groups) const {
  std::vector<double> gains(groups);
  for (const std::size_t step : steps_) {
    // Only the group of the slowest rank can shorten a step.
    const std::vector<double> times = log_.of_step(step);
    const auto slowest = std::ranges::max_element(times);
    const std::size_t group = group_of[slowest - times.begin()];
    double cured = 0;
    for (std::size_t rank = 0; rank < times.size(); ++rank)
      cured = std::max(cured, times[rank] * (group_of[rank] == group ? cures_[rank] : 1));
    gains[group] += (*slowest - cured) / static_cast<double>(steps_.size());
  }
  return gains;
}

}  // namespace tailbound::logs
