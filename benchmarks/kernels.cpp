// Each cpu kernel alone, on each SIMD target, beside the limit that the machine sets for it.

#include <benchmark/benchmark.h>

#include <cstring>

#include "graphs/built_network.hpp"
#include "graphs/damage.hpp"
#include "graphs/distances/sweep_plan.hpp"
#include "graphs/topology.hpp"
#include "host/stragglers/scenario.hpp"
#include "host/stragglers/step_arrays.hpp"
#include "kernels/backends/cpu/band_sweeper.hpp"
#include "kernels/barrier/step_tally.hpp"

namespace tailbound {
namespace {

using kernels::cpu::SimdKernels;

void count(benchmark::State& state, const char* what, double each) {
  state.counters[what] = benchmark::Counter(each, benchmark::Counter::kIsIterationInvariantRate);
}

void philox(benchmark::State& state, const SimdKernels* simd) {
  constexpr std::uint32_t blocks = 1 << 18;
  while (state.KeepRunning()) benchmark::DoNotOptimize(simd->bare_philox(blocks));
  count(state, "draws", 4.0 * blocks);
}

void sample(benchmark::State& state, const SimdKernels* simd, const BarrierModel& model) {
  Warnings warnings;
  const stragglers::Fleet fleet = stragglers::make_scenario(model, 1, warnings).fleet;
  const auto arrays = model.method == BarrierMethod::order ? order_arrays(stragglers::StepDistribution(fleet), 1)
                                                           : direct_arrays(fleet);
  std::vector<float> times(arrays.scalars.draws() > 1000 ? 32 : 16384);
  for (std::uint64_t first = 0; state.KeepRunning(); first += times.size())
    simd->sample(arrays.on_host(), first, times.size(), times.data());
  count(state, "draws", static_cast<double>(times.size() * arrays.scalars.draws()));
}

void tally(benchmark::State& state, const SimdKernels* simd) {
  std::vector<float> times(16384);
  for (std::size_t i = 0; i < times.size(); ++i) times[i] = 1 + static_cast<float>(i * 7919 % 1000) * 1e-4F;
  kernels::StepTally sums;
  while (state.KeepRunning()) sums.add(times, *simd);
  count(state, "steps", static_cast<double>(times.size()));
}

/// `row_bytes` is what the levels load and store: for each visit, the neighbours' rows and the vertex's own.
void sweep(benchmark::State& state, const SimdKernels* simd, const std::string& spec) {
  graphs::Graph graph = graphs::expand_spec(spec).front().build({1, 0});
  fail_at_random(graph, {.links = 0.01}, {1, 0}, spec);
  const graphs::SweepPlan plan = plan_sweep(graphs::BuiltNetwork(graph).collapsed.graph);
  const auto sweep_all = [&](kernels::Sweeper& sweeper) {
    for (std::size_t i = 0; i < plan.batches(); ++i) benchmark::DoNotOptimize(sweeper.sweep(plan.batch(i)));
  };

  static double visits;
  static const SimdKernels* counted;
  visits = 0;
  counted = simd;
  SimdKernels counting = *simd;
  counting.sweep_level = [](const kernels::cpu::Level& level, std::span<const std::uint32_t> words,
                            std::uint64_t* bits) {
    for (const std::uint32_t word : words) visits += kernels::count_ones(bits[word]);
    return counted->sweep_level(level, words, bits);
  };
  sweep_all(*make_band_sweeper(counting, plan.graph));

  const auto sweeper = make_band_sweeper(*simd, plan.graph);
  while (state.KeepRunning()) sweep_all(*sweeper);
  const double vertices = graph.vertices();
  count(state, "pairs", vertices * vertices);
  count(state, "row_bytes",
        visits * (static_cast<double>(plan.graph.neighbours.size()) / vertices + 1) * kernels::batch_sources / 8);
}

/// The bytes that a plain copy loads and stores, within a working set of the size given.
void copy(benchmark::State& state) {
  std::vector<char> memory(state.range(0), 1);
  while (state.KeepRunning()) {
    benchmark::DoNotOptimize(std::memcpy(memory.data(), memory.data() + memory.size() / 2, memory.size() / 2));
    benchmark::ClobberMemory();
  }
  count(state, "bytes", static_cast<double>(memory.size()));
}
BENCHMARK(copy)->Arg(512 << 10)->Arg(4 << 20)->Arg(256 << 20);

void register_target(const SimdKernels* simd) {
  const auto add = [&](const std::string& name, auto function, auto... arguments) {
    benchmark::RegisterBenchmark((name + "/" + simd->target).c_str(), function, simd, arguments...);
  };
  add("philox", philox);
  add("direct_identical", sample, BarrierModel{.ranks = 100'000});
  add("direct_spread", sample, BarrierModel{.ranks = 100'000, .rank_spread = 0.01});
  add("direct_spread_512_ranks", sample, BarrierModel{.ranks = 512, .rank_spread = 0.01});
  add("direct_8_ranks", sample, BarrierModel{.ranks = 8});
  add("order", sample, BarrierModel{.ranks = 100'000, .method = BarrierMethod::order});
  add("tally", tally);
  add("sweep_torus", sweep, "torus:32x32x32");
}

}  // namespace
}  // namespace tailbound

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  for (const auto& simd : tailbound::kernels::cpu::simd_targets()) tailbound::register_target(&simd);
  benchmark::RunSpecifiedBenchmarks();
}
