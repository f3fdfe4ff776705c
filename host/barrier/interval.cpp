#include "host/barrier/interval.hpp"

#include <cmath>

#include "host/noise/special.hpp"
#include "host/noise/tabulate.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace tailbound::stragglers {
namespace {

/// With fewer of anything than this, their mean is not yet close to normal.
constexpr double enough = 30;
/// What moves the mean by less than this share of the half-width does not harm the interval.
constexpr double harmless_share = 0.25;

struct RareEvent {
  const char* name;
  double per_step;
  double cost;  ///< at most, to the step that it strikes
};

std::optional<std::string> doubt(const Scenario& scenario, const StepTally& tally, const StepLaw* law, double half) {
  const Fleet& fleet = scenario.fleet;
  const auto steps = static_cast<double>(tally.count());
  for (const RareEvent& event :
       {RareEvent{"a sick node", fleet.sick.prob * static_cast<double>(fleet.nodes()),
                  (fleet.sick.factor - 1) * tally.mean()},
        RareEvent{"a spike", fleet.spike.prob * static_cast<double>(fleet.ranks), fleet.spike.delay}}) {
    if (event.per_step * steps < enough && event.per_step * event.cost > harmless_share * half) {
      return text_of(
          "at {} ranks {} is a rare event that matters to the mean, and is expected only {:.2g} times in {} steps, "
          "so the interval may miss; use --steps {:.0f} or more",
          fleet.ranks, event.name, event.per_step * steps, steps, std::ceil(enough / event.per_step));
    }
  }
  if (steps < enough) return text_of("{} are too few for the interval to be trusted", counted(steps, "step"));
  if (fleet.work.tail_index < 3) {
    return text_of(
        "--noise {}: below a tail index of 3 the variance settles slowly, so the interval is too narrow; trust "
        "exact_mean_s",
        scenario.noise);
  }
  if (law != nullptr &&
      law->excess_over(law->quantiles(1e-6)(noise::Chance::of_above(1 / steps))) > harmless_share * half) {
    return text_of(
        "--noise {}: steps too rare to be expected in {} matter to the mean, so the interval may miss; trust "
        "exact_mean_s",
        scenario.noise, counted(steps, "step"));
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> half_interval(const Scenario& scenario, const StepTally& tally, const StepLaw* law,
                                    std::vector<std::string>& warnings) {
  if (std::isinf(scenario.fleet.work.deviation)) {
    add_once(warnings,
             text_of("--noise {}: the variance is infinite, so the simulated mean has no interval and is usually "
                     "too low; trust exact_mean_s",
                     scenario.noise));
    return std::nullopt;
  }
  if (tally.count() < 2) {
    add_once(warnings, "one step gives no interval");
    return std::nullopt;
  }
  const auto steps = static_cast<double>(tally.count());
  const double half = noise::student_quantile(steps - 1, {0.975, 0.025}) * std::sqrt(tally.variance() / steps) +
                      noise::sampling_bias * std::abs(tally.mean());
  if (const auto message = doubt(scenario, tally, law, half)) add_once(warnings, *message);
  return half;
}

}  // namespace tailbound::stragglers
