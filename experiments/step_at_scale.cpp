// MFU against GPU count, beside published figures, and why a faster collective helps a step so little.
// docs/validation.md says which of these rows are fits.

#include <cstddef>
#include <string>

#include "tailbound/costs.hpp"
#include "tailbound/experiment.hpp"

namespace {

using tailbound::Report;
using tailbound::StepRequest;
using tailbound::Table;

void add(Report& report, const std::string& name, const Report& rows, const tailbound::Row& more = {}) {
  for (std::size_t i = 0; i < rows.table.size(); ++i) {
    tailbound::Row row = rows.table.row(i);
    row.insert(row.begin(), {"case", name});
    row.insert(row.end(), more.begin(), more.end());
    report.table.add(row);
  }
}

Report run(const tailbound::RunOptions& options, bool /*quick*/) {
  // The kernel MFU is fitted to the first published figure.
  const StepRequest base{.compute = "1s",
                         .overlap = "0.8",
                         .dp = "4:2048:x2",
                         .dp_bytes = "5.5GB",
                         .link = {"22us", "50GB/s"},
                         .tp = "8",
                         .tp_bytes = "560MB",
                         .tp_bandwidth = "450GB/s",
                         .pp = "8",
                         .pp_bytes = "6MB",
                         .kernel_mfu = "0.6747"};
  Report report;
  add(report, "clean network", step(base, options));
  StepRequest request = base;
  request.noise.noise = {"normal:cv=0.02"};
  add(report, "with 2% noise", step(request, options));
  request.network_slowdown = "5";
  add(report, "with 2% noise and a 5x slowdown", step(request, options));

  request = base;
  request.dp = "4";
  add(report, "MegaScale 175B (fit of the kernel MFU)", step(request, options), {{"published_mfu", 0.653}});
  request.dp = "192";
  request.match_mfu = "0.552";
  add(report, "MegaScale 175B, another batch size (fit of the slowdown)", step(request, options),
      {{"published_mfu", 0.552}});
  request.dp = "256";
  request.match_mfu = "0.41";
  add(report, "Llama 3 405B (fit of the slowdown)", step(request, options), {{"published_mfu", 0.41}});

  // An all-reduce 59.3% faster made a production job 14.9% faster. The bytes are fitted to that.
  request = {.compute = "1s", .overlap = "0", .dp = "2", .dp_bytes = "33.55GB", .link = {"0", "62.775GB/s"}};
  const Report before = step(request, options);
  request.link.bandwidth = "100GB/s";
  const Report after = step(request, options);
  const double step_s = before.table.number(0, "step_s");
  add(report, "HPN, all-reduce 59.3% faster (fit of the exposed share)", after,
      {{"exposed_share_before", before.table.number(0, "exposed_s") / step_s},
       {"exposed_share", after.table.number(0, "exposed_s") / after.table.number(0, "step_s")},
       {"step_gain", step_s / after.table.number(0, "step_s") - 1},
       {"published_gain", 0.149}});
  return report;
}

Table summary(const Table& rows) {
  return rows.select(
      {"case", "ranks", "network_slowdown", "mfu", "published_mfu", "exposed_share", "step_gain"},
      [&](std::size_t row) { return rows.text(row, "case").ends_with(')') || rows.number(row, "ranks") == 16384; });
}

}  // namespace

int main(int argc, char** argv) {
  return tailbound::experiment_main({"step_at_scale",
                                     "MFU against GPU count, and the slowdowns that published figures imply",
                                     run,
                                     summary,
                                     {"MFU against GPU count", {"ranks"}, {"mfu"}, {}, "MFU", {"case"}}},
                                    argc, argv);
}
