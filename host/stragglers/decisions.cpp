#include "host/stragglers/decisions.hpp"

#include <cmath>

#include "host/noise/special.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/roots.hpp"

namespace tailbound::stragglers {
namespace {

/// What `--solve` can seek.
struct Unknown {
  std::string name;
  double least;
  double guess;
  double (*most)(const Scenario& scenario);
  void (*set)(Choice& choice, double value);
};

const std::vector<Unknown>& unknowns() {
  static const std::vector<Unknown> table{
      {"cv", 0, 0.02, [](const Scenario&) { return 1e6; },
       [](Choice& choice, double cv) { choice.noise = choice.noise.with_cv(cv); }},
      {"rank-spread", 0, 0.02,
       // The fastest rank's factor must stay above 0.
       [](const Scenario& scenario) {
         return 0.999 /
                std::max(noise::normal_quantile(noise::TailProbability::of_above(0.5 / scenario.choice.ranks)), 1e-6);
       },
       [](Choice& choice, double spread) { choice.rank_spread = spread; }},
      {"sick-prob", 0, 1e-4,
       [](const Scenario& scenario) {
         return scenario.fleet.sick.episode == 0 ? 1 : scenario.fleet.sick.episode / (scenario.fleet.sick.episode + 1);
       },
       [](Choice& choice, double prob) { choice.sick = choice.sick.with(sick_prob_key, prob); }},
      {"sick-factor", 1, 1.25, [](const Scenario&) { return sick_factor_key.domain.high; },
       [](Choice& choice, double factor) { choice.sick = choice.sick.with(sick_factor_key, factor); }}};
  return table;
}

Scenario varied(const Choice& choice, const kernels::Engine& engine) {
  std::vector<std::string> unheard;
  return make_scenario(choice, engine.seed(), unheard);
}

}  // namespace

std::string read_sought(const BarrierRequest& request) {
  if (request.solve.empty() && request.budget.empty()) return "";
  if (request.solve.empty())
    refuse("--budget {} needs --solve cv, rank-spread, sick-prob or sick-factor", printable(request.budget));
  std::string name = choose_entry("--solve", request.solve, unknowns()).name;
  if (request.budget.empty()) refuse("--solve {} needs --budget, the loss that can be borne, such as 5%", name);
  if (request.histogram) refuse("--solve {} and --histogram do not go together", name);
  if (name.starts_with("sick") && request.sick.empty()) {
    refuse("--solve {} needs --sick, as in --sick {}", name, name == "sick-prob" ? "factor=1.5" : "count=1");
  }
  return name;
}

Solution solve(const Scenario& scenario, const std::string& sought, kernels::Engine& engine,
               std::vector<std::string>& warnings) {
  const Unknown& unknown = choose_entry("--solve", sought, unknowns());
  const double budget = *scenario.choice.budget;
  const auto choice_at = [&](double value) {
    Choice choice = scenario.choice;
    unknown.set(choice, value);
    return choice;
  };
  bool simulated = false;
  const auto excess = [&](double value) {
    const Scenario trial = varied(choice_at(value), engine);
    simulated = simulated || trial.method != Method::exact;
    return loss_of(trial, run_scenario(trial, engine).mean()) - budget;
  };
  std::string column = "max_" + unknown.name;
  std::ranges::replace(column, '-', '_');
  const auto solution = [&](double value, const Cell& largest) {
    return Solution{make_scenario(choice_at(value), engine.seed(), warnings), {column, largest}};
  };

  const RootEnd low{unknown.least, excess(unknown.least)};
  if (low.excess > 0) {
    add_once(
        warnings,
        text_of(
            "at {} ranks the loss is {:.3g}% even with {} at {}, which is over the budget of {:.3g}%, so {} is empty",
            scenario.fleet.ranks, 100 * (low.excess + budget), unknown.name, unknown.least, 100 * budget, column));
    return solution(unknown.least, {});
  }
  const double most = unknown.most(scenario);
  if (const auto ends = enclose_root(excess, low, unknown.guess, most)) {
    const double root = last_within(excess, *ends, simulated ? 1e-3 : 1e-10);
    return solution(root, root);
  }
  add_once(warnings, text_of("at {} ranks the loss stays within the budget of {:.3g}% for any {}", scenario.fleet.ranks,
                             100 * budget, unknown.name));
  return solution(most, most > 1e5 ? noise::infinity : most);
}

double steps_to_pay(double restart_s, double gain_s) { return gain_s > 0 ? restart_s / gain_s : noise::infinity; }

Row drain_columns(const Scenario& scenario, const Outcome& outcome, kernels::Engine& engine) {
  if (!scenario.choice.restart_s) return {};
  // Exact where that is known, and otherwise with the same draws, which sharpens the difference.
  Choice healthy = scenario.choice;
  healthy.sick = healthy.sick.with(sick_factor_key, 1.0);
  healthy.method = outcome.distribution ? "exact" : "direct";
  healthy.steps = scenario.steps;
  const double mean = outcome.distribution ? outcome.distribution->mean() : outcome.mean();
  const double gain = mean - run_scenario(varied(healthy, engine), engine).mean();
  const double gain_s = gain > 1e-11 * mean ? gain * scenario.mean_s : 0;
  return {{"gain_s", gain_s}, {"drain_pays_after_steps", steps_to_pay(*scenario.choice.restart_s, gain_s)}};
}

Row resampling_columns(const Scenario& scenario, std::vector<std::string>& warnings) {
  constexpr std::size_t rounds = 39;  // so that the second from each end bounds 90%
  const auto& trace = scenario.choice.noise.trace;
  if (!trace || scenario.choice.ranks <= static_cast<double>(trace->samples)) return {};
  const std::string beyond =
      text_of("{}: {} ranks are more than its {} samples", trace->name, scenario.fleet.ranks, trace->samples);
  if (!trace->residuals.tail()) {
    add_once(warnings, beyond +
                           ", and no tail is fitted (that takes tail=fit and 400 samples), so this extrapolation never "
                           "passes the slowest of them and is too low");
    return {};
  }
  const auto own = exactly_solvable_fleet(scenario.fleet, scenario.sync);
  Fleet fleet = own.value_or(Fleet{.ranks = scenario.fleet.ranks, .traced = scenario.fleet.traced});
  std::vector<double> means_s;
  for (std::size_t round = 0; round < rounds; ++round) {
    fleet.work = trace->residuals.resampled(round);
    means_s.push_back(StepDistribution(fleet).mean() * scenario.mean_s);
  }
  std::ranges::sort(means_s);
  add_once(warnings, text_of("{}, so the forecast is an extrapolation that rests on the fitted tail; when the log is "
                             "resampled, {} moves from {:.4g} s to {:.4g} s "
                             "(5% to 95%)",
                             beyond, own ? "the mean step" : "the mean step of a plain barrier", means_s[1],
                             means_s[rounds - 2]));
  return own ? Row{{"resampled_lo_s", means_s[1]}, {"resampled_hi_s", means_s[rounds - 2]}} : Row();
}

}  // namespace tailbound::stragglers
