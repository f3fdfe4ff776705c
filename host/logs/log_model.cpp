#include "host/logs/log_model.hpp"

#include "host/noise/special.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {
namespace {

/// With fewer ranks, a step's median would take in the stragglers themselves.
constexpr std::size_t ranks_for_levels = 8;
/// Less than this is not sickness, and ranks this close are alike.
constexpr double least_slowness = 0.02;
/// The share of healthy logs with a normal spread in which some rank passes for a suspect.
constexpr double false_alarms = 0.01;

void warn_of_waiting(const StepLog& log, const std::vector<double>& medians, Warnings& warnings) {
  if (log.ranks.size() < 2 || log.steps < 3) return;
  std::vector<double> within(log.steps);
  for (std::size_t step = 0; step < log.steps; ++step) within[step] = deviation_of(log.of_step(step));
  if (10 * median_of(within) >= robust_deviation_of(medians)) return;
  warnings.add(
      "times-include-waiting",
      text_of("{}: the ranks of a step agree far better than the steps do, so the times seem to include the wait at "
              "the barrier, which hides the straggler; time the work before the collective",
              log.name));
}

/// The log with each time divided by its step's level. A step that took no time says nothing.
StepLog relative_times(const StepLog& log, Warnings& warnings) {
  std::vector<double> medians(log.steps);
  for (std::size_t step = 0; step < log.steps; ++step) medians[step] = median_of(log.of_step(step));
  warn_of_waiting(log, medians, warnings);
  StepLog relative = log;
  if (log.ranks.size() < ranks_for_levels) return relative;
  for (std::size_t i = 0; i < log.times_s.size(); ++i) {
    const double level = medians[i / log.ranks.size()];
    relative.times_s[i] = level > 0 ? log.times_s[i] / level : std::nan("");
  }
  return relative;
}

void mark_suspects(std::vector<RankModel>& ranks) {
  std::vector<double> medians(ranks.size());
  std::ranges::transform(ranks, medians.begin(), &RankModel::median);
  std::ranges::sort(medians);
  const auto count = static_cast<double>(ranks.size());
  const double fleet = median_of(medians);
  // A median absolute deviation is worth 37% of its sample.
  const double deviations =
      noise::student_quantile(std::max(0.37 * count, 2.0), noise::TailProbability::of_above(false_alarms / count));
  const double threshold = fleet + std::max(least_slowness * fleet, deviations * robust_deviation_of(medians));
  for (RankModel& rank : ranks) {
    const auto alike = std::ranges::upper_bound(medians, rank.median * (1 + least_slowness)) -
                       std::ranges::lower_bound(medians, rank.median * (1 - least_slowness));
    rank.suspect = rank.median > threshold && static_cast<double>(alike) < std::max(count / 8, 3.0);
  }
}

}  // namespace

std::vector<double> LogModel::factors() const {
  std::vector<double> all(ranks.size());
  std::ranges::transform(ranks, all.begin(), &RankModel::factor);
  return all;
}

std::size_t LogModel::suspects() const { return std::ranges::count(ranks, true, &RankModel::suspect); }

LogModel model_log(const StepLog& log, bool keep_suspects, Warnings& warnings) {
  const StepLog relative = relative_times(log, warnings);
  std::vector<RankModel> ranks;
  for (std::size_t rank = 0; rank < log.ranks.size(); ++rank) {
    const std::vector<double> times = relative.of_rank(rank);
    if (times.empty() || mean_of(times) == 0)
      refuse("{}: rank {} has no time above 0", log.name, in_quotes(log.ranks[rank]));
    ranks.push_back({.mean_s = mean_of(log.of_rank(rank)), .factor = mean_of(times), .median = median_of(times)});
  }
  mark_suspects(ranks);

  LogModel model;
  double samples = 0;
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank].suspect && !keep_suspects) continue;
    model.ranks.push_back(ranks[rank]);
    for (const double time : relative.of_rank(rank)) model.residuals.push_back(time / ranks[rank].factor);
    const auto count = static_cast<double>(log.of_rank(rank).size());
    model.mean_s += count * ranks[rank].mean_s;
    samples += count;
  }
  model.mean_s /= samples;
  const double mean_factor = mean_of(model.factors());
  for (RankModel& rank : model.ranks) rank.factor /= mean_factor;
  return model;
}

}  // namespace tailbound::logs
