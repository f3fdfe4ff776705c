#include "host/stragglers/scenario.hpp"

#include "host/stragglers/method.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"

namespace tailbound::stragglers {
namespace {

void check_fleet(const Fleet& fleet) {
  if (fleet.sick.count > fleet.nodes()) {
    refuse("--sick count={}: there {} only {}", fleet.sick.count, fleet.nodes() == 1 ? "is" : "are",
           counted(static_cast<double>(fleet.nodes()), "node"));
  }
  if (fleet.sick.episode > 0 && fleet.sick.prob < 1 && fleet.sick.fall_prob() > 1 + 1e-12) {
    refuse("--sick prob={},episode={}: episodes so short cannot fill that share of the steps",
           number_text(fleet.sick.prob), number_text(fleet.sick.episode));
  }
  const double fastest = fleet.factor_at(static_cast<double>(fleet.ranks - 1));
  if (fastest <= 0) {
    refuse("--rank-spread {}: the fastest of {} ranks would have the factor {:.3g}, and a factor must be above 0",
           number_text(fleet.rank_spread), fleet.ranks, fastest);
  }
}

void warn_of_inputs(const Scenario& scenario, std::vector<std::string>& warnings) {
  const Choice& choice = scenario.choice;
  const double negative = scenario.fleet.work.probability(-1e-300).below;
  if (negative > 1e-3) {
    add_once(warnings, text_of("--noise {}: {:.2g}% of the draws are negative times; lognormal has none",
                               choice.noise.spec, 100 * negative));
  }
  if (scenario.fleet.sick.prob > 0 && !choice.ranks_per_node) {
    add_once(warnings, "--sick prob= comes without --ranks-per-node, so each rank is taken as a node");
  }
  const auto& trace = choice.noise.trace;
  if (trace && trace->suspects > 0 && choice.ranks > static_cast<double>(trace->factors.size())) {
    add_once(
        warnings,
        text_of("{}: its {} among {} ranks would be copied through the larger fleet; suspects=drop leaves them out",
                trace->name, counted(static_cast<double>(trace->suspects), "suspect"), trace->factors.size()));
  }
}

}  // namespace

Row Scenario::inputs() const {
  Row row = Row{{"ranks", fleet.ranks}, {"noise", choice.noise.spec}} + choice.noise.columns + Row{{"mean_s", mean_s}};
  const auto add = [&](const char* column, std::optional<double> value) {
    if (value) row.push_back({column, *value});
  };
  add("rank_spread", choice.rank_spread);
  add("ranks_per_node", choice.ranks_per_node);
  row = row + choice.sick.columns("sick") + choice.spike.columns("spike") + Row{{"sync", sync.spec}} + sync.columns;
  add("restart_s", choice.restart_s);
  add("budget", choice.budget);
  return row;
}

std::string Scenario::task() const { return text_of("{} ranks, {}, {}", fleet.ranks, sync.spec, choice.noise.spec); }

Scenario make_scenario(const Choice& choice, std::uint64_t seed, std::vector<std::string>& warnings) {
  const auto& trace = choice.noise.trace;
  const double mean_s = choice.mean_s.value_or(trace ? trace->mean_s : 1);
  const auto ranks = static_cast<std::int64_t>(choice.ranks);
  Scenario scenario{.choice = choice,
                    .sync = fitted(choice.sync, ranks, warnings),
                    .mean_s = mean_s,
                    .steps = static_cast<std::uint64_t>(choice.steps.value_or(0))};
  scenario.fleet = {
      .ranks = ranks,
      .ranks_per_node = static_cast<std::int64_t>(std::min(choice.ranks_per_node.value_or(1), choice.ranks)),
      .work = choice.noise.work(mean_s),
      .traced = trace ? std::shared_ptr<const std::vector<double>>(trace, &trace->factors) : nullptr,
      .rank_spread = choice.rank_spread.value_or(0),
      .sick = {static_cast<std::int64_t>(choice.sick.find("count").value_or(0)), choice.sick.find("prob").value_or(0),
               choice.sick.find("factor").value_or(1), choice.sick.find("episode").value_or(0)},
      .spike = {choice.spike.find("prob").value_or(0), choice.spike.find("delay").value_or(0) / mean_s},
      .seed = seed};
  check_fleet(scenario.fleet);
  settle_method(scenario, warnings);
  warn_of_inputs(scenario, warnings);
  return scenario;
}

}  // namespace tailbound::stragglers
