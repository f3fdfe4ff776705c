#include "tailbound/flows.hpp"

#include <random>

#include "host/traffic/simulation.hpp"
#include "support/numerics/statistics.hpp"
#include "tailbound/costs.hpp"
#include "tests/helpers.hpp"

namespace tailbound::traffic {
namespace {

void expect_max_min(const RoutedFlows& routed, const FairShare& share, const std::vector<bool>& active) {
  std::vector<double> loads(routed.capacities_Bps.size());
  std::vector<double> fastest(loads.size());
  for (std::uint32_t flow = 0; flow < active.size(); ++flow) {
    for (const Use& use : active[flow] ? routed.routes[flow] : Route()) {
      loads[use.link] += use.share * share.rate(flow);
      fastest[use.link] = std::max(fastest[use.link], share.rate(flow));
    }
  }
  for (std::size_t link = 0; link < loads.size(); ++link)
    ASSERT_LE(loads[link], routed.capacities_Bps[link] * (1 + 1e-9));
  for (std::uint32_t flow = 0; flow < active.size(); ++flow) {
    const auto bottleneck = [&](const Use& use) {
      return loads[use.link] >= routed.capacities_Bps[use.link] * (1 - 1e-9) &&
             fastest[use.link] <= share.rate(flow) * (1 + 1e-9);
    };
    ASSERT_TRUE(!active[flow] || std::ranges::any_of(routed.routes[flow], bottleneck)) << "flow " << flow;
  }
}

TEST(FairShare, NoLinkIsOverCapacityAndEveryFlowHasABottleneck) {
  for (unsigned seed = 0; seed < 24; ++seed) {
    const graphs::BuiltNetwork network(seed % 3 == 0 ? graph_of("torus:4x3")
                                                     : random_graph(seed, 10, 3, 45, 1 + seed % 4));
    const Fabric fabric(network, {.routing = static_cast<Routing>(seed / 3 % 4)}, 10, {seed, 0}, "");
    const RoutedFlows routed = route_flows(fabric, pattern_of({.size_bytes = 1}, 10, {}), 1);
    FairShare share(routed.capacities_Bps, routed.routes);
    std::vector<bool> active(90);
    std::vector<bool> done(90);
    std::mt19937 random(seed);
    for (int round = 0; round < 150; ++round) {
      for (std::uint32_t flow = random() % 90; flow < 90; flow += 1 + random() % 120) {
        if (done[flow] || (active[flow] && round < 40)) continue;
        active[flow] ? share.end(flow) : share.start(flow);
        done[flow] = active[flow];
        active[flow] = !active[flow];
      }
      share.settle();
      ASSERT_NO_FATAL_FAILURE(expect_max_min(routed, share, active)) << seed << " " << round;
    }
  }
}

TEST(Flows, EventsEqualTheBusiestLinkAndNeverBeatTheBound) {
  for (const char* pattern : {"alltoall", "ring-allreduce", "permutation"}) {
    FlowsRequest request{
        .networks = {.topologies = {"torus:4x5", "fattree:k=6", "rail:nodes=4,gpus=4,leaf=2,spines=3,nvlink=4"},
                     .fail_links = "0,2"},
        .pattern = pattern,
        .size = "1GB",
        .bandwidth = "1GB/s",
        .routing = "ecmp,spray",
        .placement = "packed,random",
        .ranks = "7,16"};
    const Table loads = flows(request, {.threads = 3}).table;
    request.networks.method = "events";
    const Table events = flows(request).table;
    ASSERT_EQ(loads.size(), 3 * 2 * 2 * 2 * 2);
    for (std::size_t row = 0; row < loads.size(); ++row) {
      EXPECT_NEAR(events.number(row, "time_s"), loads.number(row, "time_s"), 1e-8) << pattern << row;
      // Over NVLink a flow can borrow the NIC of a GPU that is no rank, and so beat the ideal.
      if (request.pattern != "alltoall" && loads.text(row, "topology").starts_with("rail") &&
          loads.number(row, "ranks") == 7)
        continue;
      EXPECT_GE(loads.number(row, "time_s") + 1e-9,
                loads.number(row, request.pattern == "alltoall" ? "lower_bound_s" : "ideal_s"))
          << pattern << row;
    }
  }
}

TEST(Flows, RatesChangeAsFlowsStartAndEnd) {
  // The first runs alone for 1 s, shares for 2 s, and ends alone. The third goes the other way.
  const Sandbox box;
  const std::string table = box.write("flows.csv", "From;To;Size (GB);Start (ms)\n0;1;3;0\n0;1;1;1000\n1;0;3,5;0\n");
  const Table row = flows({.networks = {{"mesh:2"}}, .pattern = table, .bandwidth = "1GB/s", .latency = "0.25"}).table;
  EXPECT_DOUBLE_EQ(row.number(0, "time_s"), 4.25);
  EXPECT_REFUSED(
      flows({.networks = {{"mesh:2"}}, .pattern = box.write("bad.csv", "src,dst,bytes\n0,77,1\n"), .bandwidth = "1"}),
      "bad.csv:2: '77'");
}

TEST(Flows, ATableMayNameEndpointsByTheirLabels) {
  const Sandbox box;
  const std::string fabric = box.write("f", R"(graph { s [role=switch]; a [label="n1 p0"]; b [label="n2 p0"];
      c [label="n2 p1"]; a -- s [capacity=4]; b -- s; c -- s [capacity=2] })");
  const auto run = [&](const std::string& row) {
    return flows({.networks = {{fabric}}, .pattern = box.write("t", "src,dst,bytes\n" + row), .bandwidth = "1"});
  };
  EXPECT_EQ(run("n1,n2 p1,8\n").table.number(0, "time_s"), 4);
  EXPECT_REFUSED(run("n1,n2,8\n"), "t:2: 'n2' fits 2 endpoints");
}

TEST(Flows, AStepSaysWhoseBandwidthItTakes) {
  const auto warnings = [](const std::string& topology) {
    return step({.compute = "1",
                 .overlap = "0",
                 .dp = "8",
                 .dp_bytes = "1",
                 .link = {"0", "1"},
                 .networks = {{topology}}})
        .warnings;
  };
  EXPECT_THAT(warnings("hypercube:3"), warns_of("is 3 times"));
  EXPECT_THAT(warnings("fattree:k=4"), testing::IsEmpty());
}

TEST(Flows, HashesCollideAsBallsInBinsDo) {
  // The fullest of 3 bins after 3 balls holds 1, 2 or 3 with the probabilities 2/9, 6/9 and 1/9: a mean of 17/9, and a
  // variance of 26/81.
  const std::string table = "source,destination,bytes\n0,3,1\n1,4,1\n2,5,1\n";
  const Table rows = flows({.networks = {.topologies = {"leafspine:leaves=2,spines=3,hosts=3"}, .trials = "1000"},
                            .pattern = Sandbox().write("f.csv", table),
                            .bandwidth = "1"})
                         .table;
  std::vector<double> times(rows.size());
  for (std::size_t row = 0; row < rows.size(); ++row) times[row] = rows.number(row, "time_s");
  EXPECT_NEAR(mean_of(times), 17.0 / 9, 4 * std::sqrt(26.0 / 81 / 1000));
}

TEST(Flows, WhatCannotRunIsRefused) {
  const auto run = [](const Networks& networks) {
    return flows({.networks = networks, .pattern = "alltoall", .size = "1", .bandwidth = "1"});
  };
  EXPECT_REFUSED(run({.topologies = {"mesh:4"}, .fail_links = "1"}), "cannot reach");
  EXPECT_REFUSED(run({.topologies = {"hypercube:16"}}), "flows, and the limit");
  EXPECT_REFUSED(run({.topologies = {"ring:30k"}, .method = "events"}), "memory");
}

TEST(Flows, AStepRunsAllItsRingsAtOnce) {
  // Four rings, each with one rank on either leaf, share two uplinks.
  const Table row = step({.compute = "1",
                          .overlap = "0",
                          .dp = "2",
                          .dp_bytes = "1",
                          .link = {"0", "1"},
                          .tp = "4",
                          .networks = {{"leafspine:leaves=2,spines=2,hosts=4"}},
                          .routing = "spray"})
                        .table;
  EXPECT_EQ(row.number(0, "network_slowdown"), 2);
  EXPECT_EQ(row.number(0, "step_s"), 3);
}

}  // namespace
}  // namespace tailbound::traffic
