// The same mean and the same 2% spread cost very different amounts at a barrier, according to the tail.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

/// Each of these models at each size, by one draw per step and then by one draw per rank.
void add_sweeps(const std::vector<BarrierModel>& kinds, bool quick, std::vector<BarrierModel>& models) {
  constexpr std::int64_t most_ranks = 131'072;
  for (BarrierModel model : kinds) {
    model.method = BarrierMethod::order;
    model.steps = quick ? 1'000'000 : 50'000'000;
    for (model.ranks = 8; model.ranks <= most_ranks; model.ranks *= 2) models.push_back(model);
  }
  // Drawing every rank checks the one draw per step, with about the same number of draws at each size.
  for (std::int64_t ranks = 8; ranks <= most_ranks; ranks *= 4) {
    for (BarrierModel model : kinds) {
      model.ranks = ranks;
      model.method = BarrierMethod::direct;
      model.steps = (quick ? 50'000'000 : 2'000'000'000) / (ranks + 32);
      models.push_back(model);
    }
  }
}

Report run(const RunOptions& options, bool quick) {
  std::vector<BarrierModel> models;
  add_sweeps({{.noise = Normal{.cv = 0.02}},
              {.noise = Lognormal{.shape = 1, .cv = 0.02}},
              {.noise = Pareto{.alpha = 4, .cv = 0.02}},
              {.noise = Pareto{.alpha = 3, .cv = 0.02}}},
             quick, models);
  add_sweeps({{.ranks_per_node = 8, .sick = SickNodes{.prob = 1e-4, .factor = 1.5}}}, quick, models);
  Context context(options);
  Report report;
  for (const BarrierModel& model : models) {
    context.begin_part(report.table.size(), models.size());
    report.table.add(row_of(model, evaluate(model, context)));
  }
  report.append(context);
  return report;
}

Table summary(const Table& rows) {
  return rows.select(
      {"ranks", "noise", "sick_prob", "method", "step_mean_lo_s", "step_mean_hi_s", "exact_mean_s", "loss"},
      [&](std::size_t row) { return rows.number(row, "ranks") == 131072; });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main({.name = "straggler_tails",
                          .description = "Time lost at a barrier under Gaussian, fat-tailed and sick-node noise",
                          .run = run,
                          .summary = summary,
                          .plot = {.title = "The same 2% noise, with different tails",
                                   .x = {"ranks"},
                                   .lines = {"loss"},
                                   .y_label = "share of the time lost at the barrier",
                                   .series = {"noise", "sick_prob"}}},
                         argc, argv);
}
