#include "tailbound/barrier.hpp"

#include "host/stragglers/decisions.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"

namespace tailbound {

Report barrier(const BarrierRequest& request, const RunOptions& options) {
  const BarrierRequest& r = request;
  kernels::Engine engine(
      options, spelled_out(r.histogram ? "barrier --histogram" : "barrier", {{"--ranks", {r.ranks}},
                                                                             {"--noise", r.noise},
                                                                             {"--mean", {r.mean}},
                                                                             {"--sick", r.sick},
                                                                             {"--ranks-per-node", {r.ranks_per_node}},
                                                                             {"--spike", r.spike},
                                                                             {"--rank-spread", {r.rank_spread}},
                                                                             {"--sync", r.sync},
                                                                             {"--method", {r.method}},
                                                                             {"--steps", {r.steps}},
                                                                             {"--restart", {r.restart}},
                                                                             {"--budget", {r.budget}},
                                                                             {"--solve", {r.solve}}}));
  Report report;
  const auto scenarios = stragglers::read_scenarios(request, options.seed, report.warnings);
  const std::string sought = stragglers::read_sought(request);
  for (std::size_t i = 0; i < scenarios.size(); ++i) {
    engine.start_part(i, scenarios.size());
    const auto solution =
        sought.empty() ? std::nullopt : std::optional(solve(scenarios[i], sought, engine, report.warnings));
    const stragglers::Scenario& scenario = solution ? solution->scenario : scenarios[i];
    const stragglers::Outcome outcome = run_scenario(scenario, engine);
    const Row resampled = resampling_columns(scenario, report.warnings);
    if (request.histogram) {
      for (const Row& row : tail_rows(scenario, outcome)) report.table.add(framed(scenario, row));
      continue;
    }
    Row row =
        summary_columns(scenario, outcome, report.warnings) + resampled + drain_columns(scenario, outcome, engine);
    if (solution) row.insert(row.begin(), solution->largest);
    report.table.add(framed(scenario, row));
  }
  engine.account(report, "--method order or --method direct");
  return report;
}

}  // namespace tailbound
