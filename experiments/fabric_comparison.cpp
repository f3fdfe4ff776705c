// Networks of about the same size at the same injection bandwidth, undamaged and damaged: how fast can each one
// transpose?

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

Report run(const RunOptions& options, bool quick) {
  const std::vector<std::string> full{"torus:8x8x16",          "twisted-torus:8x8x16", "fattree:k=16",
                                      "dragonfly:p=4,a=8,h=4", "slimfly:q=9,p=6",      "jellyfish:n=256,degree=12,p=4"};
  const std::vector<std::string> small{"torus:4x4x8",           "twisted-torus:4x4x8", "fattree:k=8",
                                       "dragonfly:p=3,a=4,h=2", "slimfly:q=5,p=3",     "jellyfish:n=32,degree=9,p=4"};
  const std::vector<double> failing_shares{0, 0.02, 0.1};
  const Messages messages{.total_bytes = 1e9, .injection_Bps = 400e9 / 8};
  Context context(options);
  Report report;
  for (const std::string& spec : quick ? small : full) {
    for (const double share : failing_shares) {
      context.begin_part(report.table.size(), full.size() * failing_shares.size());
      const Network network = Network::from_spec(spec).with_failed_links(share);
      report.table.add(row_of(network, all_to_all(network, context, {.gap = quick ? 0.1 : 0.02}), messages));
    }
  }
  report.append(context);
  return report;
}

Table summary(const Table& rows) {
  return rows.select(
      {"topology", "fail_links", "endpoints", "switches", "links", "lower_bound_s", "achievable_s", "binding"},
      [](std::size_t) { return true; });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main({.name = "fabric_comparison",
                          .description = "The best all-to-all of 1 GB from each endpoint, at 400 Gb/s of injection",
                          .run = run,
                          .summary = summary,
                          .plot = {.title = "All-to-all of 1 GB per endpoint at 400 Gb/s",
                                   .x = {"fail_links"},
                                   .lines = {"lower_bound_s"},
                                   .points = {"achievable_s"},
                                   .y_label = "seconds",
                                   .series = {"topology"}}},
                         argc, argv);
}
