// Which algorithm wins where, over ranks and sizes.

#include <cstddef>

#include "tailbound/costs.hpp"
#include "tailbound/experiment.hpp"

namespace {

using tailbound::Table;

tailbound::Report run(const tailbound::RunOptions& /*options*/, bool quick) {
  tailbound::Report report;
  for (const char* op : {"allreduce", "bcast", "alltoall", "allgather", "reduce-scatter"}) {
    report.append(tailbound::collective({.op = op,
                                         .ranks = quick ? "8,4Ki" : "8:32Ki:x2",
                                         .size = "64:1GiB:x4",
                                         .link = {"2.5us", "25GB/s"},
                                         .best = true}));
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
  return tailbound::experiment_main({"collective_choice",
                                     "The fastest algorithm from each size on, at 2.5 us and 25 GB/s",
                                     run,
                                     summary,
                                     {"The fastest all-reduce and broadcast at 4,096 ranks",
                                      {"size_bytes"},
                                      {"time_s"},
                                      {},
                                      "seconds",
                                      {"collective", "algorithm"}},
                                     drawn},
                                    argc, argv);
}
