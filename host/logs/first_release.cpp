#include "host/logs/first_release.hpp"

#include "host/noise/special.hpp"
#include "support/base/archive.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {
namespace {

std::vector<bool> first_release_suspects(const std::vector<double>& medians) {
  std::vector<double> sorted = medians;
  std::ranges::sort(sorted);
  const auto count = static_cast<double>(medians.size());
  const double fleet = median_of(sorted);
  const double deviations =
      noise::student_quantile(std::max(0.37 * count, 2.0), noise::TailProbability::of_above(0.01 / count));
  const double threshold = fleet + std::max(0.02 * fleet, deviations * robust_deviation_of(sorted));
  std::vector<bool> suspects;
  for (const double median : medians) {
    const auto alike =
        std::ranges::upper_bound(sorted, median * (1 + 0.02)) - std::ranges::lower_bound(sorted, median * (1 - 0.02));
    suspects.push_back(median > threshold && static_cast<double>(alike) < std::max(count / 8, 3.0));
  }
  return suspects;
}

}  // namespace

std::uint32_t first_release_fingerprint(const StepLog& log, bool keep_suspects) {
  const std::size_t ranks = log.ranks.size();
  StepLog relative = log;
  for (std::size_t step = 0; ranks >= 8 && step < log.steps; ++step) {
    const double level = median_of(log.of_step(step));
    for (std::size_t i = step * ranks; i < (step + 1) * ranks; ++i)
      relative.times_s[i] = level > 0 ? log.times_s[i] / level : std::nan("");
  }
  std::vector<double> medians;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    const std::vector<double> times = relative.of_rank(rank);
    if (times.empty()) return 0;  // that release refused such a log
    medians.push_back(median_of(times));
  }
  const std::vector<bool> suspects = first_release_suspects(medians);
  std::vector<double> factors;
  double sum_s = 0;
  double samples = 0;
  for (std::size_t rank = 0; rank < ranks; ++rank) {
    if (suspects[rank] && !keep_suspects) continue;
    factors.push_back(mean_of(relative.of_rank(rank)));
    const std::vector<double> times = log.of_rank(rank);
    sum_s += static_cast<double>(times.size()) * mean_of(times);
    samples += static_cast<double>(times.size());
  }
  const double mean = mean_of(factors);
  for (double& factor : factors) factor /= mean;
  return checksum_of(factors) ^ checksum_of(std::vector{sum_s / samples});
}

}  // namespace tailbound::logs
