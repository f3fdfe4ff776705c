// Designs of about 100,000 endpoints, undamaged and with 1% of their links failed: what share of its line rate can an
// endpoint keep up in all-to-all, and for how many switches and cables?

#include <cstddef>
#include <string>
#include <vector>

#include "tailbound/experiment.hpp"
#include "tailbound/tailbound.hpp"

namespace {

using namespace tailbound;

struct Design {
  const char* name;
  const char* spec;
  const char* small_spec;
  bool routed = true;  ///< by the solver, which takes minutes per pass where no two endpoints have the same neighbours
};

const std::vector<Design> designs{
    {"fat tree", "fattree:k=74", "fattree:k=8"},
    {"3:1 Clos", "clos:pods=32,leaves=48,hosts=64,aggs=64,uplinks=16", "clos:pods=4,leaves=6,hosts=6,aggs=6,uplinks=2"},
    {"3:1 Clos with rails", "clos:pods=32,leaves=48,hosts=64,aggs=64,uplinks=16,rails=8,nvlink=9",
     "clos:pods=4,leaves=6,hosts=6,aggs=6,uplinks=2,rails=2,nvlink=9", false},
    {"dragonfly", "dragonfly:p=13,a=25,h=13", "dragonfly:p=3,a=4,h=2"},
    {"Dragonfly+", "dragonfly-plus:p=32,leaves=32,spines=32,groups=98,global=10",
     "dragonfly-plus:p=4,leaves=4,spines=4,groups=9,global=2"},
    {"Slim Fly", "slimfly:q=41,p=30", "slimfly:q=5,p=3"},
    {"PolarFly", "polarfly:q=59,p=28", "polarfly:q=7,p=3"},
    {"3D torus", "torus:46x46x48", "torus:4x4x8", false}};

Report run(const RunOptions& options, bool quick) {
  const std::vector<double> failing_shares{0, 0.01};
  const Messages messages{.total_bytes = 1e9, .injection_Bps = 400e9 / 8};
  const AllToAllOptions solved{.gap = 0.05, .max_time_s = 120};
  Context context(options);
  Report report;
  for (const Design& design : designs) {
    for (const double share : failing_shares) {
      context.begin_part(report.table.size(), designs.size() * failing_shares.size());
      const Network network = Network::from_spec(quick ? design.small_spec : design.spec).with_failed_links(share);
      const AllToAllBounds bounds = all_to_all(network, context, design.routed ? solved : AllToAllOptions());
      Row row = row_of(network, bounds, messages);
      row.push_back({"design", design.name});
      row.push_back({"radix", bounds.network.radix ? Cell(*bounds.network.radix) : Cell()});
      row.push_back({"fabric_links", bounds.network.fabric_links});
      report.table.add(row);
    }
  }
  report.append(context);
  return report;
}

Table summary(const Table& rows) {
  return rows.select({"design", "fail_links", "endpoints", "switches", "radix", "links", "throughput",
                      "achievable_throughput", "binding"},
                     [](std::size_t) { return true; });
}

/// A bar for each design and state.
Table drawn(const Table& rows) {
  Table bars;
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::string state = rows.number(row, "fail_links") > 0 ? ", 1% failed"
                                                                 : ", " + rows.text(row, "switches") + " switches, " +
                                                                       rows.text(row, "links") + " cables";
    bars.add({{"design", rows.text(row, "design") + state}, {"throughput", rows.at(row, "throughput")}});
  }
  return bars;
}

}  // namespace

int main(int argc, char** argv) {
  return experiment_main({.name = "fabric_comparison",
                          .description = "The share of line rate that all-to-all can reach, at about 100,000 endpoints",
                          .run = run,
                          .summary = summary,
                          .plot = {.title = "The most that all-to-all can reach, at about 100,000 endpoints",
                                   .lines = {"throughput"},
                                   .y_label = "share of an endpoint's line rate",
                                   .series = {"design"}},
                          .drawn = drawn},
                         argc, argv);
}
