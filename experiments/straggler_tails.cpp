// The same mean and the same 2% spread cost very different amounts at a barrier, according to the tail.

#include <cstddef>
#include <string>

#include "tailbound/barrier.hpp"
#include "tailbound/experiment.hpp"

namespace {

using tailbound::BarrierRequest;
using tailbound::Report;
using tailbound::Table;

Report run(const tailbound::RunOptions& options, bool quick) {
  const BarrierRequest tails{
      .noise = {"normal:cv=0.02", "lognormal:cv=0.02,shape=1", "pareto:alpha=4,cv=0.02", "pareto:alpha=3,cv=0.02"}};
  const BarrierRequest sick{.sick = {"prob=1e-4,factor=1.5"}, .ranks_per_node = "8"};
  Report report;
  for (BarrierRequest request : {tails, sick}) {
    request.ranks = "8:128Ki:x2";
    request.method = "order";
    request.steps = quick ? "1M" : "50M";
    report.append(barrier(request, options));

    // Drawing every rank checks the one draw per step, with about the same number of draws at each size.
    request.method = "direct";
    for (long ranks = 8; ranks <= 131072; ranks *= 4) {
      request.ranks = std::to_string(ranks);
      request.steps = std::to_string((quick ? 50'000'000 : 2'000'000'000) / (ranks + 32));
      report.append(barrier(request, options));
    }
  }
  return report;
}

Table summary(const Table& rows) {
  return rows.select(
      {"ranks", "noise", "sick_prob", "method", "step_mean_lo_s", "step_mean_hi_s", "exact_mean_s", "loss"},
      [&](std::size_t row) { return rows.number(row, "ranks") == 131072; });
}

}  // namespace

int main(int argc, char** argv) {
  return tailbound::experiment_main({"straggler_tails",
                                     "Time lost at a barrier under Gaussian, fat-tailed and sick-node noise",
                                     run,
                                     summary,
                                     {"The same mean and spread, and different tails",
                                      {"ranks"},
                                      {"loss"},
                                      {},
                                      "share of the time lost at the barrier",
                                      {"noise", "sick_prob"}}},
                                    argc, argv);
}
