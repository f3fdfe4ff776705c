// Networks of about the same size at the same injection bandwidth, undamaged and damaged: how fast can each one
// transpose?

#include <cstddef>

#include "tailbound/experiment.hpp"
#include "tailbound/topology.hpp"

namespace {

using tailbound::Table;

tailbound::Report run(const tailbound::RunOptions& options, bool quick) {
  tailbound::AasRequest request{.total_size = "1GB", .injection = "400Gb/s", .gap = quick ? "10%" : "2%"};
  request.networks.fail_links = "0,2%,10%";
  request.networks.topologies = {"torus:8x8x16",          "twisted-torus:8x8x16", "fattree:k=16",
                                 "dragonfly:p=4,a=8,h=4", "slimfly:q=9,p=6",      "jellyfish:n=256,degree=12,p=4"};
  if (quick) {
    request.networks.topologies = {"torus:4x4x8",           "twisted-torus:4x4x8", "fattree:k=8",
                                   "dragonfly:p=3,a=4,h=2", "slimfly:q=5,p=3",     "jellyfish:n=32,degree=9,p=4"};
  }
  return aas(request, options);
}

Table summary(const Table& rows) {
  return rows.select(
      {"topology", "fail_links", "endpoints", "switches", "links", "lower_bound_s", "achievable_s", "binding"},
      [](std::size_t) { return true; });
}

}  // namespace

int main(int argc, char** argv) {
  return tailbound::experiment_main({"fabric_comparison",
                                     "The best all-to-all of 1 GB from each endpoint, at 400 Gb/s of injection",
                                     run,
                                     summary,
                                     {"All-to-all of 1 GB per endpoint at 400 Gb/s",
                                      {"fail_links"},
                                      {"lower_bound_s"},
                                      {"achievable_s"},
                                      "seconds",
                                      {"topology"}}},
                                    argc, argv);
}
