#include "host/stragglers/barrier.hpp"

#include "host/stragglers/outcome.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::stragglers {
namespace {

/// What draining the sick nodes would save: exact where that is known, and otherwise with the same draws, which
/// sharpens the difference.
DrainGain gain_without_sickness(const Scenario& scenario, const Outcome& outcome, kernels::Engine& engine) {
  BarrierModel healthy = scenario.model;
  healthy.sick->factor = 1;
  healthy.method = outcome.distribution ? BarrierMethod::exact : BarrierMethod::direct;
  if (!outcome.distribution) healthy.steps = scenario.steps;
  Warnings unheard;
  const double mean = outcome.distribution ? outcome.distribution->mean() : outcome.mean();
  const double gain = mean - run_scenario(make_scenario(healthy, engine.seed(), unheard), engine).mean();
  return drain_gain(gain > 1e-11 * mean ? gain * scenario.mean_s : 0, scenario.model.restart_s);
}

/// How far a forecast from a log moves when the log is resampled. Nothing unless it has more ranks than the log has
/// samples.
void add_resampling(const Scenario& scenario, BarrierResult& result, Warnings& warnings) {
  constexpr std::size_t rounds = 39;  // so that the second from each end bounds 90%
  const auto& trace = scenario.model.noise.definition().trace;
  if (!trace || static_cast<std::size_t>(scenario.fleet.ranks) <= trace->samples) return;
  const std::string beyond =
      text_of("{}: {} ranks are more than its {} samples", trace->name, scenario.fleet.ranks, trace->samples);
  if (!trace->residuals.tail()) {
    warnings.add("no-fitted-tail",
                 beyond +
                     ", and no tail is fitted (that takes tail=fit and 400 samples), so this extrapolation never "
                     "passes the slowest of them and is too low");
    return;
  }
  const auto own = exactly_solvable_fleet(scenario.fleet, scenario.sync);
  Fleet fleet = own.value_or(Fleet{.ranks = scenario.fleet.ranks, .traced = scenario.fleet.traced});
  std::vector<double> means_s;
  for (std::size_t round = 0; round < rounds; ++round) {
    fleet.work = trace->residuals.resampled(round);
    means_s.push_back(StepDistribution(fleet).mean() * scenario.mean_s);
  }
  std::ranges::sort(means_s);
  warnings.add(
      "extrapolation",
      text_of("{}, so the forecast is an extrapolation that rests on the fitted tail; when the log is "
              "resampled, {} moves from {:.4g} s to {:.4g} s "
              "(5% to 95%)",
              beyond, own ? "the mean step" : "the mean step of a plain barrier", means_s[1], means_s[rounds - 2]));
  if (!own) return;
  result.resampled_low_s = means_s[1];
  result.resampled_high_s = means_s[rounds - 2];
}

}  // namespace

void check_has_tail(const Sync& sync) {
  const SyncPattern& pattern = choose_entry(mention("sync"), sync.pattern, sync_patterns());
  if (SyncPlan{.rule = {.coupling = pattern.coupling}}.drifts())
    refuse("`histogram`: under `sync={}` no single step has a time", settings_of(sync).spec(pattern.name));
}

DrainGain drain_gain(double gain_s, std::optional<double> restart_s) {
  if (!restart_s) return {gain_s};
  return {gain_s, gain_s > 0 ? *restart_s / gain_s : noise::infinity};
}

BarrierResult evaluate(const Scenario& scenario, kernels::Engine& engine) {
  const Outcome outcome = run_scenario(scenario, engine);
  BarrierResult result = summarise(scenario, outcome, engine.warnings());
  add_resampling(scenario, result, engine.warnings());
  if (scenario.model.restart_s) result.drain = gain_without_sickness(scenario, outcome, engine);
  return result;
}

}  // namespace tailbound::stragglers

namespace tailbound {

BarrierResult evaluate(const BarrierModel& model, Context& context) {
  kernels::Engine& engine = context.engine();
  const auto call = engine.enter();
  return stragglers::evaluate(stragglers::make_scenario(model, engine.seed(), engine.warnings()), engine);
}

void check(const BarrierModel& model, Context& context) {
  kernels::Engine& engine = context.engine();
  const auto call = engine.enter();
  static_cast<void>(stragglers::make_scenario(model, engine.seed(), engine.warnings()));
}

StepTail step_tail(const BarrierModel& model, Context& context) {
  kernels::Engine& engine = context.engine();
  const auto call = engine.enter();
  const stragglers::Scenario scenario = stragglers::make_scenario(model, engine.seed(), engine.warnings());
  stragglers::check_has_tail(model.sync);
  StepTail tail{run_of(scenario), tail_points(scenario, run_scenario(scenario, engine))};
  BarrierResult unused;  // only its warning applies to a tail
  stragglers::add_resampling(scenario, unused, engine.warnings());
  return tail;
}

}  // namespace tailbound
