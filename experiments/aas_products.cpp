// All-to-all bounds of hypercubes and tori: undamaged ones by formula, and damaged ones by the sweep.

#include <cstddef>
#include <string>

#include "tailbound/experiment.hpp"
#include "tailbound/topology.hpp"

namespace {

using tailbound::Report;
using tailbound::Table;

Report run(const tailbound::RunOptions& options, bool quick) {
  tailbound::AasRequest request{.size = "4KiB", .bandwidth = "400Gb/s"};
  request.networks = {.topologies = {"hypercube:3:24:+1", "torus:8x8,32x32,64x64,256x256,1024x1024,4096x4096",
                                     "torus:4x4x4,8x8x8,16x16x16,32x32x32,64x64x64,128x128x128,256x256x256"},
                      .fail_links = "0"};
  Report report = aas(request, options);
  request.networks = {.topologies = {"hypercube:9", "torus:8x8x8"}, .fail_links = "1%,5%,10%"};
  if (!quick)
    request.networks.topologies.insert(request.networks.topologies.end(),
                                       {"hypercube:12,15", "torus:16x16x16,32x32x32"});
  report.append(aas(request, options));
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
  return tailbound::experiment_main(
      {"aas_products",
       "Lower bounds on all-to-all in hypercubes and tori, with 4 KiB messages on 400 Gb/s links",
       run,
       summary,
       {"The fastest possible all-to-all, with 4 KiB messages on 400 Gb/s links",
        {"endpoints"},
        {"lower_bound_s"},
        {},
        "seconds",
        {"topology", "fail_links"}}},
      argc, argv);
}
