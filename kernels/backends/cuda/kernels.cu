// Every CUDA kernel, each under its functor's label, so that nsys and ncu show plain names and `ncu -k` picks one.

#include <string_view>

#include "kernels/backends/cuda/executor.cuh"
#include "kernels/backends/executor_backend.hpp"

namespace tailbound::kernels::cuda {

/// The scalar definition itself, one thread a step.
struct StartupCheck {
  static constexpr const char* label = "startup_check";
  StepModel model;
  float* times;

  TAILBOUND_PORTABLE void operator()(std::uint32_t step) const { times[step] = step_time(model, step); }
};

#define TAILBOUND_BIND(name, Functor)                                                         \
  static_assert(std::string_view(Functor::label) == #name, "a kernel is named by its label"); \
  template <>                                                                                 \
  struct Kernel<Functor> {                                                                    \
    static auto entry() { return name; }                                                      \
  }

#define TAILBOUND_FOR_EACH(name, Functor)                                        \
  __global__ void __launch_bounds__(tuning::block_threads, tuning::least_blocks) \
      name(const Functor functor, std::uint32_t count) {                         \
    each_item(functor, count);                                                   \
  }                                                                              \
  TAILBOUND_BIND(name, Functor)

#define TAILBOUND_SUM(name, Functor)                                           \
  __global__ void __launch_bounds__(tuning::block_threads)                     \
      name(const Functor functor, std::uint32_t count, std::uint64_t* total) { \
    sum_items(functor, count, total);                                          \
  }                                                                            \
  TAILBOUND_BIND(name, Functor)

#define TAILBOUND_MAX_PER_SEGMENT(name, Functor)                                                                 \
  __global__ void __launch_bounds__(tuning::segment_threads) name(const Functor functor, std::uint32_t length) { \
    max_of_segment(functor, length);                                                                             \
  }                                                                                                              \
  TAILBOUND_BIND(name, Functor)

TAILBOUND_FOR_EACH(startup_check, StartupCheck);

TAILBOUND_FOR_EACH(draw_noise, DrawNoise);
TAILBOUND_FOR_EACH(draw_events, DrawEvents);
TAILBOUND_FOR_EACH(draw_order, DrawOrder);
TAILBOUND_FOR_EACH(reduce_short_steps, ReduceShortSteps);
TAILBOUND_MAX_PER_SEGMENT(reduce_steps, ReduceSteps);

TAILBOUND_FOR_EACH(clear_clocks, ClearClocks);
TAILBOUND_FOR_EACH(draw_episodes, DrawEpisodes);
TAILBOUND_FOR_EACH(draw_work, DrawWork);
TAILBOUND_MAX_PER_SEGMENT(advance_clocks, AdvanceClocks);
TAILBOUND_MAX_PER_SEGMENT(set_pace, SetPace);

__global__ void __launch_bounds__(tuning::block_threads)
    drop_slowest(const DropSlowest functor, std::uint32_t length, std::uint32_t k) {
  kth_of_segment(functor, length, k);
}
TAILBOUND_BIND(drop_slowest, DropSlowest);

TAILBOUND_FOR_EACH(clear_rows, ClearRows);
TAILBOUND_FOR_EACH(clear_counts, ClearCounts);
TAILBOUND_FOR_EACH(seed_sources, SeedSources);
TAILBOUND_SUM(sweep_level, SweepLevel);

std::unique_ptr<Backend> make_backend(int device, const std::string& hardware) {
  return std::make_unique<ExecutorBackend<Executor>>(Executor(device),
                                                     ExecutorTraits{"cuda", hardware, tuning::sampler_threads, false});
}

std::vector<float> startup_sample(int device, const StepArrays& arrays, std::uint32_t steps) {
  Executor executor(device);
  Uploads<Executor> uploads(executor);
  const Executor::Buffer<float> results(steps);
  executor.for_each(steps, StartupCheck{arrays.placed(uploads), results.data()});
  std::vector<float> times(steps);
  executor.download(results, steps, times.data());
  return times;
}

}  // namespace tailbound::kernels::cuda
