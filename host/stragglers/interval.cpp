#include "host/stragglers/interval.hpp"

#include <cmath>

#include "host/noise/special.hpp"
#include "host/noise/tabulate.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::stragglers {
namespace {

/// With fewer of anything than this, their mean is not yet close to normal.
constexpr double enough = 30;
/// What moves the mean by less than this share of the half-width does not harm the interval.
constexpr double harmless_share = 0.25;
/// A run that happens to meet a rare event has a wide interval, so the event is also held against this share of the
/// mean.
constexpr double harmless_shift = 1e-3;

struct RareEvent {
  const char* name;
  double per_step;
  double cost;  ///< at most, to the steps that it strikes
};

/// Dropping K ranks leaves a step that is late only if K + 1 are.
double step_tail_index(const Scenario& scenario) {
  return scenario.fleet.work.tail_index * (scenario.sync.rule.dropped + 1.0);
}

double student_half(double deviation, double count, double miss = 0.05) {
  return noise::student_quantile(count - 1, noise::TailProbability::of_above(miss / 2)) * deviation / std::sqrt(count);
}

std::optional<std::string> doubt(const Scenario& scenario, const Outcome& outcome, double half) {
  const Fleet& fleet = scenario.fleet;
  const std::string noise = scenario.model.noise.spec();
  const char* advice = outcome.distribution ? "; trust exact_mean_s" : "";
  const auto steps = static_cast<double>(scenario.steps);
  const auto rounds = static_cast<double>(outcome.sample->rounds.count());
  // A replica that ends before an episode does sees only part of it.
  const auto replicas = static_cast<double>(std::max<std::size_t>(outcome.sample->growth.size(), 1));
  const double episode = std::clamp(fleet.sick.episode, 1.0, std::max(steps / replicas, 1.0));
  for (const RareEvent& event :
       {RareEvent{"a sick node", fleet.sick.prob * static_cast<double>(fleet.nodes()) / episode,
                  (fleet.sick.factor - 1) * outcome.mean() * episode},
        RareEvent{"a spike", fleet.spike.prob * static_cast<double>(fleet.ranks), fleet.spike.delay}}) {
    if (event.per_step * steps < enough &&
        event.per_step * event.cost > std::min(harmless_share * half, harmless_shift * outcome.mean())) {
      return text_of(
          "at {} ranks {} is a rare event that matters to the mean, and is expected only {:.2g} times in {} steps, "
          "so the interval may miss; use `steps={:.0f}` or more",
          fleet.ranks, event.name, event.per_step * steps, steps, std::ceil(enough / event.per_step));
    }
  }
  if (rounds < enough) {
    return text_of("{} are too few for the interval to be trusted",
                   counted(rounds, rounds == steps ? "step" : "round"));
  }
  if (step_tail_index(scenario) < 3) {
    return text_of("`noise={}`: below a tail index of 3 the variance settles slowly, so the interval is too narrow{}",
                   noise, advice);
  }
  const auto& distribution = outcome.distribution;
  const auto unseen = [&] {
    return distribution->excess_over(distribution->quantiles(1e-6)(noise::TailProbability::of_above(1 / rounds)),
                                     half / 1e4);
  };
  if (distribution && unseen() > harmless_share * half) {
    return text_of("`noise={}`: steps too rare to be expected in {} matter to the mean, so the interval may miss{}",
                   noise, counted(steps, "step"), advice);
  }
  return std::nullopt;
}

/// While ranks still spread apart, the latest clock grows too fast and the mean clock too slowly.
double half_over_replicas(const Scenario& scenario, const Outcome& outcome, Warnings& warnings) {
  std::vector<double> middles;
  std::vector<double> gaps;
  for (const auto& [replica, growth] : outcome.sample->growth) {
    middles.push_back(growth.middle());
    gaps.push_back(growth.latest - growth.mean);
  }
  const auto count = static_cast<double>(middles.size());
  const double half = student_half(deviation_of(middles), count);
  const double gap = std::abs(mean_of(gaps));
  if (gap <= student_half(deviation_of(gaps), count, 0.005) || gap <= half / 2 + noise::sampling_bias)
    return std::max(half, gap / 2);
  warnings.add("transient-not-over",
               text_of("`sync={}` at {} ranks: after a warm-up of {} steps the latest clock and the mean clock "
                       "still disagree, by {:.2g} of "
                       "a step, so the start-up transient is not over and the interval is widened to hold both; "
                       "more `steps` allow a longer warm-up",
                       scenario.sync.spec, scenario.fleet.ranks, outcome.warm_up, gap));
  return half + gap / 2;
}

}  // namespace

std::optional<double> half_interval(const Scenario& scenario, const Outcome& outcome, Warnings& warnings) {
  const kernels::StepTally& rounds = outcome.sample->rounds;
  if (step_tail_index(scenario) <= 2) {
    warnings.add(
        "infinite-variance",
        text_of("`noise={}`: the variance is infinite, so the simulated mean has no interval and is usually too low{}",
                scenario.model.noise.spec(), outcome.distribution ? "; trust exact_mean_s" : ""));
    return std::nullopt;
  }
  if (rounds.count() < 2) {
    warnings.add("no-interval", "one step or round gives no interval");
    return std::nullopt;
  }
  const double bias =
      noise::sampling_bias + (scenario.method == BarrierMethod::order ? scenario.fleet.work.resolution : 0);
  const double half =
      bias * std::abs(outcome.mean()) +
      (scenario.dependent() ? half_over_replicas(scenario, outcome, warnings)
                            : student_half(std::sqrt(rounds.variance()), static_cast<double>(rounds.count())));
  if (const auto message = doubt(scenario, outcome, half)) warnings.add("doubtful-interval", *message);
  return half;
}

}  // namespace tailbound::stragglers
