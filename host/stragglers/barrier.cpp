#include "host/stragglers/barrier.hpp"

#include "host/stragglers/outcome.hpp"
#include "host/stragglers/resampling.hpp"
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
