// Which algorithm wins where, over ranks and sizes.

#include <cstddef>
#include <cstdint>
#include <string>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

Report run(const RunOptions& /*options*/, bool quick) {
  Report report;
  for (const char* op : {"allreduce", "bcast", "alltoall", "allgather", "reduce-scatter"}) {
    for (std::int64_t ranks = 8; ranks <= 32'768; ranks *= quick ? 512 : 2) {
      for (std::int64_t bytes = 64; bytes <= 1 << 30; bytes *= 4) {
        const CollectiveModel model{
            .op = op, .ranks = ranks, .size_bytes = bytes, .link = {.latency_s = 2.5e-6, .bandwidth_Bps = 25e9}};
        report.table.add(row_of(model, evaluate(model).best));
      }
    }
  }
  return report;
}

/// The least size at which each algorithm wins.
Table summary(const Table& rows) {
  return rows.select({"collective", "ranks", "size_bytes", "algorithm", "time_s", "regime"}, [&](std::size_t row) {
    const bool first =
        rows.number(row, "size_bytes") == 64 || rows.text(row, "algorithm") != rows.text(row - 1, "algorithm");
    return first && (rows.number(row, "ranks") == 8 || rows.number(row, "ranks") == 4096);
  });
}

Table drawn(const Table& rows) {
  return rows.select(rows.columns(), [&](std::size_t row) {
    return rows.number(row, "ranks") == 4096 &&
           (rows.text(row, "collective") == "allreduce" || rows.text(row, "collective") == "bcast");
  });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main({.name = "collective_choice",
                          .description = "The fastest algorithm from each size on, at 2.5 us and 25 GB/s",
                          .run = run,
                          .summary = summary,
                          .plot = {.title = "The fastest all-reduce and broadcast at 4,096 ranks",
                                   .x = {"size_bytes"},
                                   .lines = {"time_s"},
                                   .y_label = "seconds",
                                   .series = {"collective", "algorithm"}},
                          .drawn = drawn},
                         argc, argv);
}
