// All-to-all bounds of hypercubes and tori: undamaged ones by formula, and damaged ones by the sweep.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

Network cube(std::int64_t side) { return Network::torus({side, side, side}); }

std::vector<Network> networks_of(bool quick) {
  std::vector<Network> networks;
  for (int dimensions = 3; dimensions <= 24; ++dimensions) networks.push_back(Network::hypercube(dimensions));
  for (const int side : {8, 32, 64, 256, 1024, 4096}) networks.push_back(Network::torus({side, side}));
  for (int side = 4; side <= 256; side *= 2) networks.push_back(cube(side));
  for (Network& network : networks) network = network.with_failed_links(FailureAmount::count(0));

  std::vector<Network> damaged{Network::hypercube(9), cube(8)};
  if (!quick) damaged.insert(damaged.end(), {Network::hypercube(12), Network::hypercube(15), cube(16), cube(32)});
  for (const Network& network : damaged) {
    for (const double share : {0.01, 0.05, 0.1}) networks.push_back(network.with_failed_links(share));
  }
  return networks;
}

Report run(const RunOptions& options, bool quick) {
  const Messages messages{.size_bytes = 4096, .bandwidth_Bps = 400e9 / 8};
  const std::vector<Network> networks = networks_of(quick);
  Context context(options);
  Report report;
  for (const Network& network : networks) {
    context.begin_part(report.table.size(), networks.size());
    report.table.add(row_of(network, all_to_all(network, context), messages));
  }
  report.append(context);
  return report;
}

Table summary(const Table& rows) {
  const double largest_damaged = rows.number(rows.size() - 1, "endpoints");
  return rows.select(
      {"topology", "fail_links", "endpoints", "bisection_hi", "lower_bound", "binding", "lower_bound_s", "method"},
      [&](std::size_t row) {
        return rows.number(row, "endpoints") == largest_damaged || rows.number(row, "endpoints") == 1 << 24;
      });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main(
      {.name = "aas_products",
       .description = "Lower bounds on all-to-all in hypercubes and tori, with 4 KiB messages on 400 Gb/s links",
       .run = run,
       .summary = summary,
       .plot = {.title = "The fastest possible all-to-all, with 4 KiB messages on 400 Gb/s links",
                .x = {"endpoints"},
                .lines = {"lower_bound_s"},
                .y_label = "seconds",
                .series = {"topology", "fail_links"}}},
      argc, argv);
}
