// MFU against GPU count, beside published figures, and why a faster collective helps a step so little.
// docs/validation.md says which of these rows are fits.

#include <cstddef>
#include <cstdint>
#include <string>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

Report run(const RunOptions& options, bool /*quick*/) {
  Context context(options);
  Report report;
  const auto add = [&](const std::string& name, const TrainingModel& model, const Row& more = {}) {
    Row row = row_of(model, evaluate(model, context));
    row.insert(row.begin(), {"case", name});
    row.insert(row.end(), more.begin(), more.end());
    report.table.add(row);
  };
  const auto add_sweep = [&](const std::string& name, TrainingModel model) {
    for (model.dp = 4; model.dp <= 2048; model.dp *= 2) add(name, model);
  };

  // The kernel MFU is fitted to the first published figure.
  const TrainingModel base{.compute_s = 1,
                           .overlap = 0.8,
                           .dp = 4,
                           .dp_bytes = 5.5e9,
                           .link = {.latency_s = 22e-6, .bandwidth_Bps = 50e9},
                           .tp = 8,
                           .tp_bytes = 560e6,
                           .tp_bandwidth_Bps = 450e9,
                           .pp = 8,
                           .pp_bytes = 6e6,
                           .kernel_mfu = 0.6747};
  TrainingModel model = base;
  add_sweep("clean network", model);
  model.stragglers = BarrierModel{.noise = Normal{.cv = 0.02}};
  add_sweep("with 2% noise", model);
  model.network_slowdown = 5;
  add_sweep("with 2% noise and a 5x slowdown", model);

  model = base;
  add("MegaScale 175B (fit of the kernel MFU)", model, {{"published_mfu", 0.653}});
  model.dp = 192;
  model.match = MfuMatch{.mfu = 0.552};
  add("MegaScale 175B, another batch size (fit of the slowdown)", model, {{"published_mfu", 0.552}});
  model.dp = 256;
  model.match = MfuMatch{.mfu = 0.41};
  add("Llama 3 405B (fit of the slowdown)", model, {{"published_mfu", 0.41}});

  // An all-reduce 59.3% faster made a production job 14.9% faster. The bytes are fitted to that.
  model = {.compute_s = 1, .dp = 2, .dp_bytes = 33.55e9, .link = {.bandwidth_Bps = 62.775e9}};
  const TrainingResult before = evaluate(model, context);
  model.link.bandwidth_Bps = 100e9;
  const TrainingResult after = evaluate(model, context);
  add("HPN, all-reduce 59.3% faster (fit of the exposed share)", model,
      {{"exposed_share_before", before.exposed_s / before.step_s},
       {"exposed_share", after.exposed_s / after.step_s},
       {"step_gain", before.step_s / after.step_s - 1},
       {"published_gain", 0.149}});
  report.append(context);
  return report;
}

Table summary(const Table& rows) {
  return rows.select(
      {"case", "ranks", "network_slowdown", "mfu", "published_mfu", "exposed_share", "step_gain"},
      [&](std::size_t row) { return rows.text(row, "case").ends_with(')') || rows.number(row, "ranks") == 16384; });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main(
      {.name = "step_at_scale",
       .description = "MFU against GPU count, and the slowdowns that published figures imply",
       .run = run,
       .summary = summary,
       .plot =
           {.title = "MFU against GPU count", .x = {"ranks"}, .lines = {"mfu"}, .y_label = "MFU", .series = {"case"}}},
      argc, argv);
}
