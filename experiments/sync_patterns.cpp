// What each way of waiting less saves, by rank count and by the tail of the noise.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

Report run(const RunOptions& options, bool quick) {
  const std::vector<Noise> noises{Normal{.cv = 0.05}, Exponential{.cv = 0.05}, Pareto{.alpha = 3, .cv = 0.05}};
  std::vector<BarrierModel> models;
  for (const Noise& noise : noises) {
    for (const Sync& sync :
         {Sync(), Sync::every(16), Sync::groups(8, 16), Sync::stale(1), Sync::halo(3), Sync::drop(2)}) {
      for (std::int64_t ranks = 8; ranks <= (quick ? 64 : 32'768); ranks *= 8)
        models.push_back({.ranks = ranks, .noise = noise, .sync = sync, .steps = quick ? 4'000 : 16'000});
    }
  }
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
  const double most_ranks = rows.number(rows.size() - 1, "ranks");
  return rows.select({"ranks", "noise", "sync", "step_mean_lo_s", "step_mean_hi_s", "exact_mean_s", "loss"},
                     [&](std::size_t row) { return rows.number(row, "ranks") == most_ranks; });
}

/// The fattest tail, where the patterns differ most.
Table drawn(const Table& rows) {
  return rows.select(rows.columns(), [&](std::size_t row) { return rows.text(row, "noise").starts_with("pareto"); });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main({.name = "sync_patterns",
                          .description = "Time lost to stragglers under each pattern of synchronisation",
                          .run = run,
                          .summary = summary,
                          .plot = {.title = "What waiting less saves, with Pareto noise of index 3 and cv 5%",
                                   .x = {"ranks"},
                                   .lines = {"loss"},
                                   .y_label = "share of the time lost",
                                   .series = {"noise", "sync"}},
                          .drawn = drawn},
                         argc, argv);
}
