#include "host/stragglers/outcome.hpp"
#include "host/stragglers/step_arrays.hpp"
#include "tests/backends/every_backend.hpp"

namespace tailbound {
namespace {

const std::vector<std::string> every_pattern{"barrier",       "every:steps=3",    "groups:size=7,every=4",
                                             "stale:steps=2", "halo:dims=1:4:+1", "drop:ranks=1"};

struct ClockRun {
  std::vector<double> totals;
  std::vector<float> clocks;
  kernels::StepTally tally;

  bool operator==(const ClockRun&) const = default;
};

/// A start that is given up, and then a few steps in calls that end within rounds and measure unequal numbers.
ClockRun run_of(const kernels::Backend& backend, const stragglers::Scenario& scenario,
                const kernels::StepArrays& arrays, std::uint32_t replicas) {
  const auto clocks = backend.clocks(arrays, scenario.sync.rule);
  clocks->start({5, 0, 1});
  clocks->advance(1, 0);
  clocks->start({11, 1ULL << 40, replicas});
  clocks->advance(4, replicas);
  clocks->advance(5, replicas - 1);
  ClockRun run{clocks->totals(), clocks->read()};
  clocks->collect(run.tally);
  return run;
}

void expect_defined_clocks(const kernels::Backend& backend, const kernels::Backend& definition,
                           const BarrierRequest& request, std::uint32_t replicas = 3) {
  for (const auto& scenario : scenarios_of(request)) {
    const kernels::StepArrays arrays = direct_arrays(scenario.fleet);
    const ClockRun expected = run_of(definition, scenario, arrays, replicas);
    ASSERT_GT(expected.tally.count(), 0);
    ASSERT_TRUE(run_of(backend, scenario, arrays, replicas) == expected) << scenario.task();
  }
}

BarrierRequest troubled(const std::string& ranks, const std::vector<std::string>& patterns) {
  return {.ranks = ranks,
          .noise = {"exponential:cv=0.9"},
          .sick = {"prob=0.1,factor=1.5", "prob=0.2,factor=1.5,episode=3"},
          .ranks_per_node = "5",
          .spike = {"prob=0.01,delay=1"},
          .rank_spread = "0.1",
          .sync = patterns};
}

TEST_P(EveryBackend, ClocksGiveTheDefinedBits) {
  expect_defined_clocks(backend(), definition(), troubled("2,36,1155", every_pattern));
}

TEST_P(EveryBackend, ClocksTooManyForSharedMemoryGiveTheDefinedBits) {
  const std::vector<std::string> patterns{"every:steps=3",      "groups:size=2,every=4", "groups:size=1500,every=2",
                                          "stale:steps=0:2:+1", "halo:dims=1,3",         "drop:ranks=1"};
  expect_defined_clocks(backend(), definition(), troubled("4199", patterns), 2);
}

TEST_P(EveryBackend, ReplicasThatShareATeamGiveTheDefinedBits) {
  const BarrierRequest request{.ranks = "5", .sync = {"groups:size=2,every=3", "stale:steps=1", "halo:dims=1"}};
  expect_defined_clocks(backend(), definition(), request, 3301);
}

TEST_P(EveryBackend, RacksAndModelReplicasGiveTheDefinedBits) {
  for (const auto& [ranks, replica] :
       {std::pair{90, ReplicaShape{}}, {90, {.tp = 3, .pp = 2}}, {4200, {}}, {8400, {.pp = 2}}}) {
    for (const Sync& sync : {Sync::groups(4, 3), Sync::halo(2), Sync::drop(2)}) {
      Warnings warnings;
      const auto scenario = stragglers::make_scenario({.ranks = ranks,
                                                       .rank_spread = 0.05,
                                                       .ranks_per_node = 5,
                                                       .sick = SickNodes{.prob = 0.1, .factor = 1.5, .episode = 3},
                                                       .spike = Spikes{.prob = 0.01, .delay_s = 1},
                                                       .sync = sync,
                                                       .racks = RackNoise{Exponential{.cv = 0.3}, 22},
                                                       .replica = replica},
                                                      5, warnings);
      const kernels::StepArrays arrays = direct_arrays(scenario.fleet);
      ASSERT_TRUE(run_of(backend(), scenario, arrays, 2) == run_of(definition(), scenario, arrays, 2))
          << scenario.task();
    }
  }
}

TEST_P(EveryBackend, HalosOfEveryShapeGiveTheDefinedBits) {
  const BarrierRequest request{.ranks = "17,2310,16384", .noise = {"normal:cv=0.3"}, .sync = {"halo:dims=2,3,6"}};
  expect_defined_clocks(backend(), definition(), request, 2);
}

TEST_P(EveryBackend, DropFindsItsRankAmongTiesAndNegativeTimes) {
  for (const int ranks : {64, 65, 4096, 4097}) {
    const BarrierRequest request{
        .ranks = std::to_string(ranks),
        .noise = {"normal:cv=0", "normal:cv=3"},
        .spike = {"prob=0.3,delay=1"},
        .sync = {"drop:ranks=" + std::to_string(ranks / 3), "drop:ranks=" + std::to_string(ranks - 1)}};
    expect_defined_clocks(backend(), definition(), request, 2);
  }
}

TEST_P(EveryBackend, EachPatternHasALimitInWhichItIsTheBarrier) {
  for (const auto& scenario : scenarios_of({.ranks = "9",
                              .spike = {"prob=0.1,delay=1"},
                              .sync = {"every:steps=1", "groups:size=4,every=1", "stale:steps=0", "drop:ranks=0"}})) {
    const kernels::StepArrays arrays = direct_arrays(scenario.fleet);
    const auto clocks = backend().clocks(arrays, scenario.sync.rule);
    clocks->start({});
    clocks->advance(50, 1);
    kernels::StepTally got;
    clocks->collect(got);
    kernels::StepTally expected;
    const auto plain = definition().sampler(arrays);
    plain->sample(0, 50);
    plain->collect(expected);
    ASSERT_EQ(expected.count(), 50);
    EXPECT_TRUE(got == expected) << scenario.task();
  }
}

TEST_P(EveryBackend, CoupledRowsDoNotDependOnThreads) {
  for (const auto& scenario : scenarios_of({.ranks = "12",
                              .noise = {"exponential:cv=0.5"},
                              .sick = {"prob=0.1,factor=2", "prob=0.1,factor=2,episode=4"},
                              .sync = every_pattern,
                              .method = "direct",
                              .steps = "301"})) {
    const auto csv = [&](kernels::Engine on) { return row_text(scenario, on); };
    EXPECT_EQ(csv(engine(3)), csv(reference())) << scenario.task();
  }
}

}  // namespace
}  // namespace tailbound
