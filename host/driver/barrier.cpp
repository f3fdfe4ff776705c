#include "tailbound/barrier.hpp"

#include "host/barrier/outcome.hpp"

namespace tailbound {

Report barrier(const BarrierRequest& request, const RunOptions& options) {
  kernels::Engine engine(options);
  Report report;
  const auto scenarios = stragglers::read_scenarios(request, options.seed, report.warnings);
  for (const stragglers::Scenario& scenario : scenarios) {
    engine.start_part(&scenario - scenarios.data(), scenarios.size());
    const stragglers::Outcome outcome = run_scenario(scenario, engine);
    if (request.histogram) {
      for (const Row& row : tail_rows(scenario, outcome)) report.table.add(row);
    } else {
      report.table.add(summary_row(scenario, outcome, report.warnings));
    }
  }
  engine.account(report, "--method order or --method direct");
  return report;
}

}  // namespace tailbound
