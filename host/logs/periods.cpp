#include "host/logs/periods.hpp"

#include <cmath>
#include <numeric>
#include <optional>

#include "host/logs/step_log.hpp"
#include "host/logs/timeline.hpp"
#include "support/base/cancellation.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {
namespace {

constexpr std::size_t absent = ~std::size_t{0};

/// The steps at their places on an even grid, which has holes where the log lacks a step.
struct StepGrid {
  double spacing = 1;
  std::vector<std::size_t> step_at;
};

StepGrid grid_of(const StepLog& log) {
  const auto offset = [&](std::size_t step) { return step_number(log, step) - step_number(log, 0); };
  const double span = offset(log.steps - 1);
  std::int64_t spacing = 0;
  bool whole = span < 1e15;
  for (std::size_t step = 0; whole && step < log.steps; ++step) {
    whole = offset(step) == std::floor(offset(step));
    spacing = std::gcd(spacing, static_cast<std::int64_t>(offset(step)));
  }
  StepGrid grid{.spacing = static_cast<double>(spacing)};
  if (!whole || spacing == 0 || span / grid.spacing > 4 * static_cast<double>(log.steps)) {
    grid = {.spacing = span / static_cast<double>(log.steps - 1), .step_at = std::vector<std::size_t>(log.steps)};
    std::iota(grid.step_at.begin(), grid.step_at.end(), 0);
    return grid;
  }
  grid.step_at.assign(static_cast<std::size_t>(span / grid.spacing) + 1, absent);
  for (std::size_t step = 0; step < log.steps; ++step)
    grid.step_at[static_cast<std::size_t>(offset(step) / grid.spacing)] = step;
  return grid;
}

double log_choices(std::size_t from, std::size_t taken) {
  double sum = 0;
  for (std::size_t i = 0; i < taken; ++i) sum += std::log(static_cast<double>(from - i) / static_cast<double>(i + 1));
  return sum;
}

/// The logarithm of the number of series that chance would put this high among `steps`. `places` are counted from 1,
/// for the highest peak. A fifth of a series may be low, as when a checkpoint was skipped.
double log_expected_by_chance(std::vector<double> places, double steps) {
  std::ranges::sort(places);
  const auto count = static_cast<double>(places.size());
  double least = 0;
  for (const std::size_t missed : {std::size_t{0}, places.size() / 5}) {
    const std::size_t hits = places.size() - missed;
    double chance = log_choices(places.size(), missed);
    for (std::size_t i = 0; i < hits; ++i)
      chance += std::log((places[hits - 1] - static_cast<double>(i)) / (steps - static_cast<double>(i)));
    least = std::min(least, chance);
  }
  return least + std::log(steps * steps / (count * count * count) + 1);
}

/// The steps of a grid by their peaks.
struct Ranking {
  std::vector<std::size_t> highest_first;  ///< places on the grid
  std::vector<double> place_of_step;       ///< counted from 1

  Ranking(const StepGrid& grid, const std::vector<double>& peaks) : place_of_step(peaks.size()) {
    for (std::size_t at = 0; at < grid.step_at.size(); ++at) {
      if (grid.step_at[at] != absent) highest_first.push_back(at);
    }
    std::ranges::stable_sort(highest_first, std::greater(), [&](std::size_t at) { return peaks[grid.step_at[at]]; });
    for (std::size_t i = 0; i < highest_first.size(); ++i)
      place_of_step[grid.step_at[highest_first[i]]] = static_cast<double>(i + 1);
  }

  /// The steps at every `stride`-th place through `seed`; none once too many are in the lower half.
  [[nodiscard]] std::vector<std::size_t> series(const StepGrid& grid, std::size_t seed, std::size_t stride) const {
    std::vector<std::size_t> steps;
    std::size_t low = 0;
    for (std::size_t at = seed % stride; at < grid.step_at.size(); at += stride) {
      if (grid.step_at[at] == absent) continue;
      steps.push_back(grid.step_at[at]);
      low += 2 * place_of_step[steps.back()] > static_cast<double>(highest_first.size()) + 1 ? 1 : 0;
      if (low > 2 + steps.size() / 4) return {};
    }
    return steps;
  }
};

std::optional<PeriodicSteps> clearest_series(const StepGrid& grid, const std::vector<double>& peaks,
                                             const std::vector<bool>& known) {
  constexpr std::size_t most_seeds = 16;
  constexpr std::size_t longest_stride = 100'000;
  const double enough = std::log(1e-3);
  const Ranking ranking(grid, peaks);
  const std::size_t left = ranking.highest_first.size();
  if (left == 0) return std::nullopt;
  const double usual_peak = peaks[grid.step_at[ranking.highest_first[left / 2 + left / 8]]];
  std::optional<PeriodicSteps> best;
  double least = 0;
  for (std::size_t seed = 0; seed < std::min(most_seeds, left); ++seed) {
    for (std::size_t stride = 2; stride <= std::min(grid.step_at.size() / 2, longest_stride); ++stride) {
      check_cancelled_at(stride);
      std::vector<std::size_t> steps = ranking.series(grid, ranking.highest_first[seed], stride);
      if (steps.size() < 3) continue;
      std::vector<double> places(steps.size());
      std::ranges::transform(steps, places.begin(), [&](std::size_t step) { return ranking.place_of_step[step]; });
      const double middle_peak =
          peaks[grid.step_at[ranking.highest_first[static_cast<std::size_t>(median_of(places)) - 1]]];
      if (middle_peak < usual_peak * (1 + least_slowness)) continue;
      double expected = log_expected_by_chance(places, static_cast<double>(left));
      const bool all_known = std::ranges::all_of(steps, [&](std::size_t step) { return known[step]; });
      if (all_known && expected < 0) expected += enough;
      if (expected > enough || expected >= least) continue;
      least = expected;
      best = {static_cast<double>(stride) * grid.spacing, std::move(steps)};
    }
  }
  return best;
}

}  // namespace

std::vector<PeriodicSteps> find_periods(const StepLog& log, const std::vector<double>& peaks,
                                        const std::vector<bool>& known) {
  constexpr std::size_t most_series = 8;
  StepGrid grid = grid_of(log);
  std::vector<PeriodicSteps> found;
  while (found.size() < most_series) {
    auto series = clearest_series(grid, peaks, known);
    if (!series) break;
    for (std::size_t& step : grid.step_at) {
      if (std::ranges::binary_search(series->steps, step)) step = absent;
    }
    found.push_back(*std::move(series));
  }
  return found;
}

}  // namespace tailbound::logs
