#pragma once

// The sampler for wide devices. A thread takes one span of ranks in one step, and neighbouring threads take
// neighbouring steps: a warp then reads each block's factors as one broadcast. Threads number steps times spans, which
// fills a card at 8 ranks as well as at a million. Where a thread has a whole step, it tallies it at once; otherwise a
// step's spans meet in one word of device memory first. No step's time reaches the host.

#include <algorithm>
#include <array>

#include "kernels/backends/backend.hpp"
#include "kernels/barrier/executor_tally.hpp"
#include "kernels/barrier/step_time.hpp"

namespace tailbound::kernels {

/// The steps of one launch.
struct StepRange {
  StepModel model;
  std::uint64_t first;
  std::uint32_t count;

  [[nodiscard]] TAILBOUND_PORTABLE RandomStream stream_of(std::uint32_t step) const {
    return {model.seed, first + step};
  }
};

/// An item is the four consecutive steps that one Philox call serves, whether or not all lie in the range.
struct DrawOrder {
  static constexpr const char* label = "draw_order";
  StepRange steps;
  float typical;

  [[nodiscard]] std::uint32_t items() const {
    return groups_of(static_cast<std::uint32_t>(steps.first % block_ranks) + steps.count, block_ranks);
  }
  [[nodiscard]] TAILBOUND_PORTABLE float typical_time() const { return typical; }

  template <class Keep>
  TAILBOUND_PORTABLE void operator()(std::uint32_t item, const Keep& keep) const {
    const OrderPlace at = order_place(steps.model, (steps.first / block_ranks + item) * block_ranks);
    const Words words = philox(counter_of(at.row.step, Purpose::order, at.place / block_ranks), steps.model.keys);
    const Float4 times = look_up_four(steps.model.table, words, at.row, at.place >> span_bits);
    // Steps before the range wrap around, and so fail the same comparison as those after it.
    const std::uint32_t step = item * block_ranks - static_cast<std::uint32_t>(steps.first % block_ranks);
    for (std::uint32_t i = 0; i < block_ranks; ++i) {
      if (step + i < steps.count) keep(times.at(i));
    }
  }
};

/// An item is a whole step of one span.
struct DrawSteps {
  static constexpr const char* label = "draw_steps";
  StepRange steps;
  float typical;

  [[nodiscard]] TAILBOUND_PORTABLE float typical_time() const { return typical; }

  template <class Keep>
  TAILBOUND_PORTABLE void operator()(std::uint32_t step, const Keep& keep) const {
    keep(direct_step_time(steps.model, steps.stream_of(step)));
  }
};

/// Steps of several spans. `latest` holds the `ordered` bits of each one's maximum so far, and starts as zeros.
struct SpanGrid {
  StepRange steps;
  std::uint32_t* latest;
};

struct DrawNoise {
  static constexpr const char* label = "draw_noise";
  SpanGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const std::uint32_t step = i % grid.steps.count;
    atomic_max(grid.latest + step,
               ordered(span_noise(grid.steps.model, grid.steps.stream_of(step), i / grid.steps.count)));
  }
};

/// Apart from `DrawNoise`, so that its branches and registers do not weigh on the hot loop.
struct DrawEvents {
  static constexpr const char* label = "draw_events";
  SpanGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const std::uint32_t step = i % grid.steps.count;
    atomic_max(grid.latest + step,
               ordered(span_events(grid.steps.model, grid.steps.stream_of(step), i / grid.steps.count)));
  }
};

struct SettleSteps {
  static constexpr const char* label = "settle_steps";
  SpanGrid grid;

  [[nodiscard]] TAILBOUND_PORTABLE float typical_time() const { return unordered(grid.latest[0]); }

  template <class Keep>
  TAILBOUND_PORTABLE void operator()(std::uint32_t step, const Keep& keep) const {
    keep(settle_step(grid.steps.model, grid.steps.stream_of(step), unordered(grid.latest[step])));
  }
};

template <class Executor>
class ExecutorSampler final : public Sampler {
 public:
  ExecutorSampler(std::shared_ptr<Workspace<Executor>> workspace, const StepArrays& arrays, const BatchLimits& limits)
      : workspace_(std::move(workspace)),
        tally_(*workspace_),
        model_(uploaded_model(*workspace_, arrays)),
        launch_steps_(std::clamp<std::uint64_t>(limits.draws / model_.draws(), 1, limits.steps)),
        typical_(model_.draws() <= span_ranks ? median_of_first_steps(arrays.on_host()) : 0) {}

  void sample(std::uint64_t first, std::uint64_t count) override {
    const typename Executor::Range range("sample_steps");
    for (std::uint64_t done = 0; done < count; done += launch_steps_) {
      const StepRange steps{model_, first + done, static_cast<std::uint32_t>(std::min(launch_steps_, count - done))};
      if (model_.sampling == Sampling::order) {
        const DrawOrder order{steps, typical_};
        tally_.add(order.items(), order);
      } else if (model_.spans() == 1) {
        tally_.add(steps.count, DrawSteps{steps, typical_});
      } else {
        draw_spans(steps);
      }
    }
    workspace_->executor().wait();
  }

  void collect(StepTally& tally) override { tally_.collect(tally); }

 private:
  static float median_of_first_steps(const StepModel& model) {
    std::array<float, 9> times{};
    for (std::size_t step = 0; step < times.size(); ++step) times[step] = step_time(model, step);
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
  }

  void draw_spans(const StepRange& steps) {
    const SpanGrid grid{steps, workspace_->template buffer<std::uint32_t>("the steps' maxima", steps.count)};
    workspace_->clear(grid.latest, steps.count);
    Executor& executor = workspace_->executor();
    executor.for_each(steps.count * model_.spans(), DrawNoise{grid});
    if (model_.sick.units > 0 || model_.spike.units > 0)
      executor.for_each(steps.count * model_.spans(), DrawEvents{grid});
    tally_.add(steps.count, SettleSteps{grid});
  }

  std::shared_ptr<Workspace<Executor>> workspace_;
  ExecutorTally<Executor> tally_;
  StepModel model_;
  std::uint64_t launch_steps_;
  float typical_;
};

}  // namespace tailbound::kernels
