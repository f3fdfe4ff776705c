#include "host/logs/replay.hpp"

#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {

Replay::Replay(const LogModel& model, Warnings& warnings) : model_(model) {
  const StepLog& log = model.log();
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
    std::vector<double> times = model_.log().of_step(step);
    const double latest = std::ranges::max(times);
    for (double& time : times) time = latest - time;
    waits += mean_of(times);
    maxima += latest;
  }
  return waits / maxima;
}

std::vector<double> Replay::gains_s(const std::vector<std::size_t>& group_of,
                                    const std::vector<std::size_t>& since) const {
  std::vector<std::size_t> steps;
  std::ranges::set_intersection(steps_, model_.recurring.regular, std::back_inserter(steps));
  std::vector<double> gains(since.size());
  for (const std::size_t step : steps) {
    // Only the group of the slowest rank can shorten a step.
    const std::vector<double> times = model_.log().of_step(step);
    const auto slowest = std::ranges::max_element(times);
    const std::size_t group = group_of[slowest - times.begin()];
    if (step < since[group]) continue;
    double cured = 0;
    for (std::size_t rank = 0; rank < times.size(); ++rank) {
      const RankModel& model = model_.ranks[rank];
      cured = std::max(cured, times[rank] * (group_of[rank] == group && step >= model.since ? model.cure : 1));
    }
    gains[group] +=
        (*slowest - cured) / static_cast<double>(steps.end() - std::ranges::lower_bound(steps, since[group]));
  }
  return gains;
}

}  // namespace tailbound::logs
