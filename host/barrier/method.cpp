#include "host/barrier/method.hpp"

#include <algorithm>
#include <cmath>

#include "host/barrier/step_arrays.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace tailbound::stragglers {
namespace {

/// A second or two of one core, as a round number. It depends on the arguments alone, as the result must.
std::uint64_t default_steps(const Scenario& scenario) {
  constexpr double most_steps = 1e8;
  constexpr double draws_to_spend = 1e10;
  constexpr double draws_per_event = 400;
  const Fleet& fleet = scenario.fleet;
  if (scenario.method == Method::order) return most_steps;
  const double cost = static_cast<double>(fleet.ranks) * (1 + draws_per_event * (fleet.sick.prob + fleet.spike.prob));
  const double steps = std::clamp(draws_to_spend / cost, 30.0, most_steps);
  const double decade = std::pow(10, std::floor(std::log10(steps)));
  return static_cast<std::uint64_t>(std::floor(steps / decade) * decade);
}

}  // namespace

std::string name_of(Method method) {
  if (method == Method::exact) return "exact";
  return method == Method::order ? "order" : "direct";
}

void settle_method(Scenario& scenario, const std::string& asked, std::vector<std::string>& warnings) {
  const Fleet& fleet = scenario.fleet;
  std::string name = choose("--method", asked, {"auto", "exact", "order", "direct"});
  if (name == "auto" && !has_step_law(fleet)) name = "direct";
  if (name == "auto") name = scenario.steps == 0 ? "exact" : "order";
  if (name != "direct" && !has_step_law(fleet)) {
    refuse(
        "--method {}: with --rank-spread and sick nodes of several ranks it takes at most {} ranks, not {}; use "
        "--method direct",
        name, most_dealt_ranks, fleet.ranks);
  }
  if (name == "exact") {
    if (scenario.steps > 0) add_once(warnings, "--steps is not used, because --method exact draws nothing");
    scenario.method = Method::exact;
    return;
  }
  scenario.method = name == "order" ? Method::order : Method::direct;
  if (scenario.method == Method::direct) check_direct_size(fleet);
  check_fits_float(fleet, name == "order" ? kernels::Sampling::order : kernels::Sampling::direct,
                   "--noise " + scenario.noise);
  if (scenario.steps == 0) scenario.steps = default_steps(scenario);
}

}  // namespace tailbound::stragglers
