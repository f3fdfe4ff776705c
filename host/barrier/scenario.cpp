#include "host/barrier/scenario.hpp"

#include <optional>

#include "host/barrier/method.hpp"
#include "host/noise/noise.hpp"
#include "support/cells.hpp"
#include "support/format.hpp"
#include "support/lists.hpp"
#include "support/spec.hpp"
#include "support/text.hpp"

namespace tailbound::stragglers {
namespace {

/// The combinations of all the specs that a flag was given, or of `fallback` if it was given none.
template <class T>
std::vector<T> read_each(std::string_view flag, const std::vector<std::string>& specs, std::vector<T> fallback,
                         std::vector<T> (*read)(std::string_view)) {
  if (specs.empty()) return fallback;
  std::vector<T> all;
  for (const std::string& spec : specs) {
    for (auto& one : read(spec)) all.push_back(std::move(one));
    limit_combinations(flag, static_cast<double>(all.size()));
  }
  return all;
}

std::vector<Settings> read_sick(std::string_view spec) {
  auto all = read_settings(
      "--sick", spec, {{"count", domains::count}, {"prob", domains::share}, {"factor", {.low = 1, .high = 1e9}, true}});
  if (all.front().find("count").has_value() == all.front().find("prob").has_value()) {
    refuse("--sick {}: give one of count= and prob=", in_quotes(spec));
  }
  return all;
}

std::vector<Settings> read_spike(std::string_view spec) {
  return read_settings("--spike", spec, {{"prob", domains::share, true}, {"delay", domains::duration, true}});
}

std::vector<std::string> read_sync(std::string_view spec) { return {choose("--sync", spec, {"barrier"})}; }

/// Every list of a request, read.
struct Lists {
  std::vector<noise::Noise> noise;
  std::vector<Settings> sick;
  std::vector<Settings> spike;
  std::vector<std::string> sync;
  std::vector<double> rank_spread;
  std::vector<double> ranks_per_node;
  std::vector<double> mean;
  std::vector<double> steps;
  std::vector<double> ranks;
};

Lists read_lists(const BarrierRequest& request) {
  if (request.ranks.empty()) refuse("--ranks is missing; try --ranks 100k");
  return {.noise = read_each("--noise", request.noise, noise::read_noise("normal:cv=0.02"), noise::read_noise),
          .sick = read_each("--sick", request.sick, {Settings()}, read_sick),
          .spike = read_each("--spike", request.spike, {Settings()}, read_spike),
          .sync = read_each("--sync", request.sync, {std::string("barrier")}, read_sync),
          .rank_spread = read_list_or("--rank-spread", request.rank_spread, domains::non_negative, 0),
          .ranks_per_node = read_list_or("--ranks-per-node", request.ranks_per_node, domains::positive_count, 1),
          .mean = read_list_or("--mean", request.mean, domains::positive_duration, 1),
          .steps = read_list_or("--steps", request.steps, domains::positive_count, 0),
          .ranks = read_list("--ranks", request.ranks, domains::positive_count)};
}

void check_fleet(const Fleet& fleet) {
  if (fleet.sick.count > fleet.nodes()) {
    refuse("--sick count={}: there {} only {}", fleet.sick.count, fleet.nodes() == 1 ? "is" : "are",
           counted(static_cast<double>(fleet.nodes()), "node"));
  }
  const double fastest = fleet.factor_at(static_cast<double>(fleet.ranks - 1));
  if (fastest <= 0) {
    refuse("--rank-spread {}: the fastest of {} ranks would have the factor {:.3g}, and a factor must be above 0",
           number_text(fleet.rank_spread), fleet.ranks, fastest);
  }
}

void warn_of_inputs(const Scenario& scenario, const BarrierRequest& request, std::vector<std::string>& warnings) {
  const double negative = scenario.fleet.work.chance(-1e-300).below;
  if (negative > 1e-3) {
    add_once(warnings, text_of("--noise {}: {:.2g}% of the draws are negative times; lognormal has none",
                               scenario.noise, 100 * negative));
  }
  if (scenario.fleet.sick.prob > 0 && request.ranks_per_node.empty()) {
    add_once(warnings, "--sick prob= comes without --ranks-per-node, so each rank is taken as a node");
  }
}

}  // namespace

std::vector<Scenario> read_scenarios(const BarrierRequest& request, std::uint64_t seed,
                                     std::vector<std::string>& warnings) {
  const Lists lists = read_lists(request);
  std::vector<Scenario> scenarios;
  for (const auto& pick :
       combinations("the lists together", {lists.noise.size(), lists.sick.size(), lists.spike.size(), lists.sync.size(),
                                           lists.rank_spread.size(), lists.ranks_per_node.size(), lists.mean.size(),
                                           lists.steps.size(), lists.ranks.size()})) {
    const noise::Noise& noise = lists.noise[pick[0]];
    const Settings& sick = lists.sick[pick[1]];
    const Settings& spike = lists.spike[pick[2]];
    const double ranks_per_node = lists.ranks_per_node[pick[5]];
    const double ranks = lists.ranks[pick[8]];

    Scenario scenario{
        .mean_s = lists.mean[pick[6]], .steps = static_cast<std::uint64_t>(lists.steps[pick[7]]), .noise = noise.spec};
    scenario.fleet = {.ranks = static_cast<std::int64_t>(ranks),
                      .ranks_per_node = static_cast<std::int64_t>(std::min(ranks_per_node, ranks)),
                      .work = noise.work,
                      .rank_spread = lists.rank_spread[pick[4]],
                      .sick = {static_cast<std::int64_t>(sick.find("count").value_or(0)), sick.find("prob").value_or(0),
                               sick.find("factor").value_or(1)},
                      .spike = {spike.find("prob").value_or(0), spike.find("delay").value_or(0) / scenario.mean_s},
                      .seed = seed};
    check_fleet(scenario.fleet);
    settle_method(scenario, request.method, warnings);
    warn_of_inputs(scenario, request, warnings);

    Row& inputs = scenario.inputs;
    inputs =
        Row{{"ranks", scenario.fleet.ranks}, {"noise", noise.spec}} + noise.columns + Row{{"mean_s", scenario.mean_s}};
    if (!request.rank_spread.empty()) inputs.push_back({"rank_spread", scenario.fleet.rank_spread});
    if (!request.ranks_per_node.empty()) inputs.push_back({"ranks_per_node", ranks_per_node});
    inputs = inputs + sick.columns("sick") + spike.columns("spike") + Row{{"sync", lists.sync[pick[3]]}};
    scenarios.push_back(std::move(scenario));
  }
  return scenarios;
}

}  // namespace tailbound::stragglers
