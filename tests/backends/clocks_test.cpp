#include "host/barrier/outcome.hpp"
#include "host/barrier/step_arrays.hpp"
#include "tests/backends/every_backend.hpp"

namespace tailbound {
namespace {

std::vector<stragglers::Scenario> scenarios_of(const BarrierRequest& request) {
  std::vector<std::string> warnings;
  return stragglers::read_scenarios(request, 5, warnings);
}

const std::vector<std::string> every_pattern{"barrier",       "every:steps=3",    "groups:size=7,every=4",
                                             "stale:steps=2", "halo:dims=1:4:+1", "drop:ranks=1"};

/// The growth of a few steps, in two calls, and then the clocks.
std::vector<float> clock_bits(kernels::Engine engine, const stragglers::Scenario& scenario,
                              const kernels::StepArrays& arrays) {
  const auto clocks = engine.backend().clocks(arrays, scenario.sync.rule);
  std::vector<float> values(3 * 9);
  for (const std::uint32_t replicas : {1, 3}) {
    clocks->start({11, 1ULL << 52, replicas});
    clocks->advance(4, values.data());
    clocks->advance(5, values.data() + 3 * 4);
  }
  if (scenario.sync.rule.dropped == 0) std::ranges::copy(clocks->read(), std::back_inserter(values));
  return values;
}

TEST_P(EveryBackend, ClocksGiveTheDefinedBits) {
  for (const auto& scenario : scenarios_of({.ranks = "2,36,1155",
                              .noise = {"exponential:cv=0.9"},
                              .sick = {"prob=0.1,factor=1.5", "prob=0.2,factor=1.5,episode=3"},
                              .ranks_per_node = "5",
                              .spike = {"prob=0.01,delay=1"},
                              .rank_spread = "0.1",
                              .sync = every_pattern})) {
    const kernels::StepArrays arrays = direct_arrays(scenario.fleet);
    ASSERT_EQ(clock_bits(engine(), scenario, arrays), clock_bits(reference(), scenario, arrays)) << scenario.task();
  }
}

TEST_P(EveryBackend, EachPatternHasALimitInWhichItIsTheBarrier) {
  for (const auto& scenario : scenarios_of({.ranks = "9",
                              .spike = {"prob=0.1,delay=1"},
                              .sync = {"every:steps=1", "groups:size=4,every=1", "stale:steps=0", "drop:ranks=0"}})) {
    const kernels::StepArrays arrays = direct_arrays(scenario.fleet);
    kernels::Engine on = engine();
    const auto clocks = on.backend().clocks(arrays, scenario.sync.rule);
    std::vector<float> growth(50);
    clocks->start({});
    clocks->advance(growth.size(), growth.data());
    for (std::size_t step = 0; step < growth.size(); ++step)
      ASSERT_EQ(growth[step], step_time(arrays.on_host(), step)) << scenario.task();
  }
}

TEST_P(EveryBackend, CoupledRowsDoNotDependOnThreads) {
  for (const auto& scenario : scenarios_of({.ranks = "12",
                              .noise = {"exponential:cv=0.5"},
                              .sick = {"prob=0.1,factor=2", "prob=0.1,factor=2,episode=4"},
                              .sync = every_pattern,
                              .method = "direct",
                              .steps = "301"})) {
    const auto csv = [&](kernels::Engine on) {
      std::vector<std::string> warnings;
      Table table;
      table.add(summary_columns(scenario, run_scenario(scenario, on), warnings));
      return render(table, Format::csv);
    };
    EXPECT_EQ(csv(engine(3)), csv(reference())) << scenario.task();
  }
}

}  // namespace
}  // namespace tailbound
