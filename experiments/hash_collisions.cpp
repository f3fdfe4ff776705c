// What hashing and placement cost a ring all-reduce and a permutation, as fat-tree and rail fabrics grow.

#include <cstddef>

#include "tailbound/experiment.hpp"
#include "tailbound/flows.hpp"

namespace {

using tailbound::Table;

tailbound::Report run(const tailbound::RunOptions& options, bool quick) {
  tailbound::FlowsRequest request{
      .size = "1GB", .bandwidth = "400Gb/s", .routing = "ecmp,spray", .placement = "packed,random"};
  request.networks.topologies = {
      quick ? "fattree:k=8,12" : "fattree:k=8:32:+4",
      quick ? "rail:nodes=32,leaf=16,spines=16,nvlink=9" : "rail:nodes=32:1024:x2,leaf=16,spines=16,nvlink=9"};
  request.networks.trials = quick ? "2" : "5";
  tailbound::Report report;
  for (const char* pattern : {"ring-allreduce", "permutation"}) {
    request.pattern = pattern;
    report.append(flows(request, options));
  }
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
  return tailbound::experiment_main({"hash_collisions",
                                     "Slowdown under ECMP and spraying, with packed and random placement",
                                     run,
                                     summary,
                                     {"Time over the ideal, as the mean of the trials",
                                      {"ranks"},
                                      {"slowdown"},
                                      {},
                                      "slowdown",
                                      {"topology", "pattern", "routing", "placement"}}},
                                    argc, argv);
}
