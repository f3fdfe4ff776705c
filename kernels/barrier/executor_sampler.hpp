#pragma once

// The sampler for wide devices. A thread takes one span of ranks in one step, and neighbouring threads take
// neighbouring steps: a warp then reads each block's factors as one broadcast, and writes side by side. Threads number
// steps times spans, which fills a card at 8 ranks as well as at a million.

#include <algorithm>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/executor.hpp"
#include "kernels/backends/executor_tuning.hpp"
#include "kernels/barrier/step_time.hpp"

namespace tailbound::kernels {

/// The steps of one launch, and the latest time of each span in each: `latest[span * steps + step]`.
struct SpanGrid {
  StepModel model;
  std::uint64_t first_step;
  std::uint32_t steps;
  float* latest;

  [[nodiscard]] TAILBOUND_PORTABLE Moment moment(std::uint32_t step) const { return {model.seed, first_step + step}; }
};

struct DrawNoise {
  static constexpr const char* label = "draw_noise";
  SpanGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    grid.latest[i] = span_noise(grid.model, grid.moment(i % grid.steps), i / grid.steps);
  }
};

/// Apart from `DrawNoise`, so that its branches and registers do not weigh on the hot loop.
struct DrawEvents {
  static constexpr const char* label = "draw_events";
  SpanGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    grid.latest[i] = larger(grid.latest[i], span_events(grid.model, grid.moment(i % grid.steps), i / grid.steps));
  }
};

struct ReduceSteps {
  static constexpr const char* label = "reduce_steps";
  SpanGrid grid;
  float* times;

  TAILBOUND_PORTABLE float operator()(std::uint32_t step, std::uint32_t span) const {
    return grid.latest[span * grid.steps + step];
  }
  TAILBOUND_PORTABLE void finish(std::uint32_t step, float latest) const {
    times[step] = settle_step(grid.model, grid.moment(step), latest);
  }
};

struct ReduceShortSteps {
  static constexpr const char* label = "reduce_short_steps";
  ReduceSteps reduce;

  TAILBOUND_PORTABLE void operator()(std::uint32_t step) const {
    float latest = no_time;
    for (std::uint32_t span = 0; span < reduce.grid.model.spans(); ++span) latest = larger(latest, reduce(step, span));
    reduce.finish(step, latest);
  }
};

struct DrawOrder {
  static constexpr const char* label = "draw_order";
  StepModel model;
  std::uint64_t first_step;
  float* times;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const { times[i] = order_step_time(model, first_step + i); }
};

template <class Executor>
class ExecutorSampler final : public Sampler {
 public:
  ExecutorSampler(Executor executor, const StepArrays& arrays) : executor_(std::move(executor)), uploads_(executor_) {
    const typename Executor::Range range("upload_model");
    executor_.require_memory("the fleet",
                             static_cast<double>((arrays.factors.size() + arrays.bars.size()) * sizeof(Float4)));
    model_ = arrays.placed(uploads_);
  }

  void sample(std::uint64_t first, std::size_t count, float* times) override {
    const typename Executor::Range range("sample_steps");
    const std::uint32_t spans = model_.sampling == Sampling::order ? 1 : model_.spans();
    const std::size_t steps_per_launch = std::max(tuning::sampler_launch_threads / spans, 1U);
    for (std::size_t done = 0; done < count; done += steps_per_launch) {
      const auto steps = static_cast<std::uint32_t>(std::min(steps_per_launch, count - done));
      auto& results = times_.at_least(steps);
      if (model_.sampling == Sampling::order) {
        executor_.for_each(steps, DrawOrder{model_, first + done, results.data()});
      } else {
        draw_ranks({model_, first + done, steps, latest_.at_least(std::size_t{steps} * spans).data()}, results.data());
      }
      executor_.download(results, steps, times + done);
    }
  }

 private:
  void draw_ranks(const SpanGrid& grid, float* times) {
    const std::uint32_t spans = model_.spans();
    executor_.for_each(grid.steps * spans, DrawNoise{grid});
    if (model_.sick.units > 0 || model_.spike.units > 0) executor_.for_each(grid.steps * spans, DrawEvents{grid});
    if (spans <= tuning::spans_for_one_thread) {
      executor_.for_each(grid.steps, ReduceShortSteps{{grid, times}});
    } else {
      executor_.max_per_segment(grid.steps, spans, ReduceSteps{grid, times});
    }
  }

  Executor executor_;
  Uploads<Executor> uploads_;
  StepModel model_;
  Scratch<Executor, float> latest_;
  Scratch<Executor, float> times_;
};

}  // namespace tailbound::kernels
