#include "host/stragglers/scenario.hpp"

#include <numeric>

#include "host/stragglers/log_noise.hpp"
#include "host/stragglers/method.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::stragglers {
namespace {

void check_model(const BarrierModel& model) {
  check_field("ranks", model.ranks, domains::positive_count);
  check_field("mean", model.mean_s, domains::positive_duration);
  check_field("rank_spread", model.rank_spread, domains::non_negative);
  check_field("ranks_per_node", model.ranks_per_node, domains::positive_count);
  check_field("steps", model.steps, domains::positive_count);
  check_field("restart", model.restart_s, domains::duration);
  if (model.restart_s && !model.sick)
    refuse("`restart={}` needs `sick`: it prices draining the sick nodes", number_text(*model.restart_s));
  if (model.spike) static_cast<void>(settings_of(*model.spike));
  if (!model.sick) return;
  const std::string sick = in_quotes(settings_of(*model.sick).spec("").substr(1));
  if (model.sick->count.has_value() == model.sick->prob.has_value())
    refuse("`sick={}`: give one of count= and prob=", sick);
  if (model.sick->count && model.sick->episode)
    refuse("`sick={}`: episode= goes with prob=, as count= nodes are always sick", sick);
}

void check_fleet(const Fleet& fleet) {
  if (fleet.sick.count > fleet.nodes()) {
    refuse("`sick=count={}`: there {} only {}", fleet.sick.count, fleet.nodes() == 1 ? "is" : "are",
           counted(static_cast<double>(fleet.nodes()), "node"));
  }
  if (fleet.sick.episode > 0 && fleet.sick.prob < 1 && fleet.sick.fall_prob() > 1 + 1e-12) {
    refuse("`sick=prob={},episode={}`: episodes so short cannot fill that share of the steps",
           number_text(fleet.sick.prob), number_text(fleet.sick.episode));
  }
  const double fastest = fleet.factor_at(static_cast<double>(fleet.ranks - 1));
  if (fastest <= 0) {
    refuse("`rank_spread={}`: the fastest of {} ranks would have the factor {:.3g}, and a factor must be above 0",
           number_text(fleet.rank_spread), fleet.ranks, fastest);
  }
}

/// A job with fewer ranks than its log takes ranks from evenly among the log's fast and slow ones, and keeps its mean.
std::shared_ptr<const std::vector<double>> traced_factors(const std::shared_ptr<const noise::Trace>& trace,
                                                          const std::vector<double>& all, std::int64_t ranks) {
  if (ranks >= std::ssize(all)) return {trace, &all};
  std::vector<std::size_t> order(all.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t rank) { return all[rank]; });
  std::vector<std::size_t> taken(ranks);
  for (std::size_t i = 0; i < taken.size(); ++i) taken[i] = order[(2 * i + 1) * all.size() / (2 * taken.size())];
  std::ranges::sort(taken);
  std::vector<double> factors(taken.size());
  std::ranges::transform(taken, factors.begin(), [&](std::size_t rank) { return all[rank]; });
  const double mean = mean_of(factors);
  for (double& factor : factors) factor /= mean;
  return std::make_shared<const std::vector<double>>(std::move(factors));
}

/// Blocks stand for their slowest rank, so they serve only where nothing but the slowest counts.
void draw_from_log(Scenario& scenario, const std::shared_ptr<const noise::Trace>& trace) {
  const BarrierModel& model = scenario.model;
  const bool plain = !model.sick && !model.spike && !model.rank_spread && scenario.sync.is_barrier();
  const bool in_blocks = trace->by_block && plain && static_cast<double>(model.ranks) >= trace->by_block->block_ranks;
  scenario.draws = in_blocks ? &*trace->by_block : &trace->by_rank;
  scenario.recurring = trace->recurring;
  scenario.fleet.traced = traced_factors(trace, scenario.draws->factors, model.ranks);
  if (in_blocks) scenario.fleet.work = scenario.draws->work(scenario.draws->residuals.distribution());
}

void warn_of_inputs(const Scenario& scenario, Warnings& warnings) {
  const BarrierModel& model = scenario.model;
  const double negative = scenario.fleet.work.probability(-1e-300).below;
  if (negative > 1e-3) {
    warnings.add("negative-times", text_of("`noise={}`: {:.2g}% of the draws are negative times; lognormal has none",
                                           model.noise.spec(), 100 * negative));
  }
  if (scenario.fleet.sick.prob > 0 && !model.ranks_per_node) {
    warnings.add("rank-taken-as-node",
                 text_of("`sick` with prob= comes without `ranks_per_node`, so each rank is taken as a node"));
  }
  const auto& trace = model.noise.definition().trace;
  if (trace) warn_of_misfit(*trace, *scenario.draws, warnings);
  if (trace && trace->suspects > 0 && model.ranks > std::ssize(trace->by_rank.factors)) {
    warnings.add(
        "suspects-copied",
        text_of("{}: its {} among {} ranks would be copied through the larger fleet; suspects=drop leaves them out",
                trace->name, counted(static_cast<double>(trace->suspects), "suspect"), trace->by_rank.factors.size()));
  }
}

}  // namespace

Settings settings_of(const SickNodes& sick) {
  std::vector<Setting> given{{"factor", sick.factor}};
  if (sick.count) given.push_back({"count", static_cast<double>(*sick.count)});
  if (sick.prob) given.push_back({"prob", *sick.prob});
  if (sick.episode) given.push_back({"episode", *sick.episode});
  return check_settings(mention("sick"), given, sick_keys);
}

Settings settings_of(const Spikes& spike) {
  return check_settings(mention("spike"), {{"prob", spike.prob}, {"delay", spike.delay_s}}, spike_keys);
}

Fingerprint Scenario::fingerprint() const {
  Fingerprint of_noise = model.noise.definition().fingerprint;
  // The first release took a log's first ranks for a smaller job.
  if (draws != nullptr && fleet.ranks < std::ssize(draws->factors)) of_noise.corrected = true;
  return of_noise;
}

std::string Scenario::task() const { return text_of("{} ranks, {}, {}", fleet.ranks, sync.spec, model.noise.spec()); }

Scenario make_scenario(const BarrierModel& model, std::uint64_t seed, Warnings& warnings, bool solving) {
  check_model(model);
  const noise::Definition& noise = model.noise.definition();
  const double mean_s = model.mean_s.value_or(noise.trace ? noise.trace->mean_s : 1);
  const SickNodes sick = model.sick.value_or(SickNodes());
  const Spikes spike = model.spike.value_or(Spikes());
  Scenario scenario{.model = model,
                    .solving = solving,
                    .sync = plan_sync(model.sync, model.ranks, warnings),
                    .mean_s = mean_s,
                    .steps = static_cast<std::uint64_t>(model.steps.value_or(0))};
  scenario.fleet = {.ranks = model.ranks,
                    .ranks_per_node = std::min(model.ranks_per_node.value_or(1), model.ranks),
                    .work = noise.work(mean_s),
                    .rank_spread = model.rank_spread.value_or(0),
                    .sick = {.count = sick.count.value_or(0),
                             .prob = sick.prob.value_or(0),
                             .factor = sick.factor,
                             .episode = sick.episode.value_or(0)},
                    .spike = {.prob = spike.prob, .delay = spike.delay_s / mean_s},
                    .seed = seed};
  if (noise.trace) draw_from_log(scenario, noise.trace);
  check_fleet(scenario.fleet);
  settle_method(scenario, warnings);
  warn_of_inputs(scenario, warnings);
  return scenario;
}

}  // namespace tailbound::stragglers
