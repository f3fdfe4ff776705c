// What each way of waiting less saves, by rank count and by the tail of the noise.

#include <cstddef>

#include "tailbound/barrier.hpp"
#include "tailbound/experiment.hpp"

namespace {

using tailbound::Table;

tailbound::Report run(const tailbound::RunOptions& options, bool quick) {
  return tailbound::barrier(
      {.ranks = quick ? "8,64" : "8:32Ki:x8",
       .noise = {"normal:cv=0.05", "exponential:cv=0.05", "pareto:alpha=3,cv=0.05"},
       .sync = {"barrier", "every:steps=16", "groups:size=8,every=16", "stale:steps=1", "halo:dims=3", "drop:ranks=2"},
       .steps = quick ? "4k" : "16k"},
      options);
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
  return tailbound::experiment_main({"sync_patterns",
                                     "Time lost to stragglers under each pattern of synchronisation",
                                     run,
                                     summary,
                                     {"What waiting less saves, with Pareto noise of index 3 and cv 5%",
                                      {"ranks"},
                                      {"loss"},
                                      {},
                                      "share of the time lost",
                                      {"noise", "sync"}},
                                     drawn},
                                    argc, argv);
}
