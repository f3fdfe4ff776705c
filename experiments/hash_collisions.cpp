// What hashing and placement cost a ring all-reduce and a permutation, as fat-tree and rail fabrics grow.

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

std::vector<JobFabric> fabrics_of(bool quick) {
  std::vector<Network> networks;
  for (int k = 8; k <= (quick ? 12 : 32); k += 4) networks.push_back(Network::family("fattree", {{"k", 1.0 * k}}));
  for (int nodes = 32; nodes <= (quick ? 32 : 1024); nodes *= 2)
    networks.push_back(Network::family("rail", {{"nodes", 1.0 * nodes}, {"leaf", 16}, {"spines", 16}, {"nvlink", 9}}));
  std::vector<JobFabric> fabrics;
  for (const Network& network : networks) {
    for (int trial = 1; trial <= (quick ? 2 : 5); ++trial) {
      for (const Routing routing : {Routing::ecmp, Routing::spray}) {
        for (const RankPlacement placement : {RankPlacement::packed, RankPlacement::random})
          fabrics.push_back({network.trial(trial), routing, placement});
      }
    }
  }
  return fabrics;
}

Report run(const RunOptions& options, bool quick) {
  const std::vector<Traffic> patterns{RingAllReduceTraffic(), PermutationTraffic()};
  const std::vector<JobFabric> fabrics = fabrics_of(quick);
  Context context(options);
  Report report;
  for (const Traffic& pattern : patterns) {
    for (const JobFabric& fabric : fabrics) {
      context.begin_part(report.table.size(), patterns.size() * fabrics.size());
      const FlowModel model{.fabric = fabric, .pattern = pattern, .size_bytes = 1e9, .bandwidth_Bps = 400e9 / 8};
      report.table.add(row_of(model, evaluate(model, context)));
    }
  }
  report.append(context);
  return report;
}

/// The first trial on the largest fabric of each kind.
Table summary(const Table& rows) {
  return rows.select({"topology", "ranks", "pattern", "routing", "placement", "time_s", "slowdown"},
                     [&](std::size_t row) {
                       for (std::size_t other = 0; other < rows.size(); ++other) {
                         if (rows.text(other, "topology")[0] == rows.text(row, "topology")[0] &&
                             rows.number(other, "ranks") > rows.number(row, "ranks"))
                           return false;
                       }
                       return rows.number(row, "trial") == 1;
                     });
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main({.name = "hash_collisions",
                          .description = "Slowdown under ECMP and spraying, with packed and random placement",
                          .run = run,
                          .summary = summary,
                          .plot = {.title = "Time over the ideal",
                                   .x = {"ranks"},
                                   .lines = {"slowdown"},
                                   .y_label = "slowdown",
                                   .series = {"topology", "pattern", "routing", "placement"}}},
                         argc, argv);
}
