#include "host/barrier/simulate.hpp"

#include <algorithm>
#include <bit>
#include <memory>

namespace tailbound::stragglers {
namespace {

/// About a millisecond of a core, in whole vectors of steps, whose times fit its second-level cache.
std::uint64_t steps_per_chunk(std::uint64_t draws_per_step) {
  return std::clamp<std::uint64_t>(std::bit_floor((std::uint64_t{1} << 22) / draws_per_step), 32, 16384);
}

}  // namespace

kernels::StepTally simulate(const Scenario& scenario, const kernels::StepArrays& arrays, kernels::Engine& engine) {
  const std::uint64_t steps = scenario.steps / scenario.sync.round_steps();
  const kernels::Backend& backend = engine.backend();
  const kernels::Appetite appetite = backend.appetite();
  const std::uint64_t draws = arrays.scalars.draws();
  const std::uint64_t chunk_steps = steps_per_chunk(draws);
  const std::uint64_t steps_at_once = std::min(appetite.steps_at_once, appetite.draws_at_once / draws);
  const kernels::Job job{.task = scenario.task(),
                         .plan = {.chunks = kernels::groups_of(steps, chunk_steps),
                                  .workers = std::min(engine.threads(), appetite.sampler_threads),
                                  .chunks_at_once = std::max<std::uint64_t>(steps_at_once / chunk_steps, 1)},
                         .amount = static_cast<double>(steps) * static_cast<double>(draws),
                         .unit = "draws",
                         .fingerprint = [&] { return scenario.choice.noise.fingerprint; }};
  return engine.run<kernels::StepTally>(job, [&](kernels::StepTally& tally) {
    return [&, sampler = std::shared_ptr(backend.sampler(arrays)),
            times = std::vector<float>()](ChunkRange range) mutable {
      const std::uint64_t first = range.first * chunk_steps;
      times.resize(std::min(range.count * chunk_steps, steps - first));
      sampler->sample(first, times.size(), times.data());
      tally.add(times, engine.simd());
    };
  });
}

}  // namespace tailbound::stragglers
