#pragma once

// Coupled clocks for wide devices. Steps depend on each other, so a step is a few launches over all the ranks of all
// the replicas, and nothing returns to the host until the last step asked for.

#include "kernels/backends/backend.hpp"
#include "kernels/backends/executor.hpp"

namespace tailbound::kernels {

/// One step of some replicas. Each array holds the replicas one after another.
struct ClockGrid {
  StepModel model;
  SyncRule rule;
  Replicas replicas;
  std::uint64_t steps_done;
  std::uint8_t* sick_nodes;  ///< null without episodes
  float* work;
  const float* from;
  float* to;
  float* span_latest;
  Pace* paces;
  double* history;
  float* growth;  ///< this step's entry for the first replica
  std::uint32_t growth_stride;

  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t units() const { return groups_of(model.ranks, rule.group); }
  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t unit_spans() const { return groups_of(units(), span_ranks); }
  [[nodiscard]] TAILBOUND_PORTABLE Moment moment(std::uint32_t replica) const {
    return {model.seed, replicas.first_step + replica * replicas.stride + steps_done};
  }
};

struct ClearClocks {
  static constexpr const char* label = "clear_clocks";
  ClockGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    grid.to[i] = 0;
    if (i < grid.replicas.count) grid.paces[i] = {0, 0};
  }
};

struct DrawEpisodes {
  static constexpr const char* label = "draw_episodes";
  ClockGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const std::uint32_t nodes = grid.model.sick.units;
    const bool first = grid.steps_done == 0;
    grid.sick_nodes[i] =
        in_episode(grid.model, grid.moment(i / nodes), i % nodes, first, !first && grid.sick_nodes[i] != 0) ? 1 : 0;
  }
};

/// A thread draws a block of ranks.
struct DrawWork {
  static constexpr const char* label = "draw_work";
  ClockGrid grid;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const StepModel& model = grid.model;
    const std::uint32_t blocks = groups_of(model.ranks, block_ranks);
    const std::uint32_t replica = i / blocks;
    const Moment at = grid.moment(replica);
    const Words words = draw(at, Purpose::noise, i % blocks);
    const Words factors = lasting_factors(model, i % blocks);
    const std::uint8_t* sick_nodes =
        grid.sick_nodes == nullptr ? nullptr : grid.sick_nodes + replica * model.sick.units;
    const std::uint32_t first = i % blocks * block_ranks;
    for (std::uint32_t rank = first; rank < smaller(first + block_ranks, model.ranks); ++rank) {
      const float time = look_up(model.table, words.at(rank), at, rank >> span_bits) * float_of(factors.at(rank));
      grid.work[replica * model.ranks + rank] = disturbed(model, at, rank, time, sick_nodes);
    }
  }
};

/// A segment is one span of one replica's clocks.
struct AdvanceClocks {
  static constexpr const char* label = "advance_clocks";
  ClockGrid grid;

  TAILBOUND_PORTABLE float operator()(std::uint32_t segment, std::uint32_t i) const {
    const std::uint32_t replica = segment / grid.unit_spans();
    const std::uint32_t unit = segment % grid.unit_spans() * span_ranks + i;
    if (unit >= grid.units()) return no_time;
    const std::uint32_t first = replica * grid.units();
    return grid.to[first + unit] = next_clock(grid.rule, grid.model.ranks, unit, grid.from + first,
                                              grid.work + replica * grid.model.ranks, grid.paces[replica]);
  }
  TAILBOUND_PORTABLE void finish(std::uint32_t segment, float latest) const { grid.span_latest[segment] = latest; }
};

struct SetPace {
  static constexpr const char* label = "set_pace";
  ClockGrid grid;

  TAILBOUND_PORTABLE float operator()(std::uint32_t replica, std::uint32_t span) const {
    return grid.span_latest[replica * grid.unit_spans() + span];
  }
  TAILBOUND_PORTABLE void finish(std::uint32_t replica, float latest) const {
    grid.growth[replica * grid.growth_stride] = latest;
    grid.paces[replica] =
        next_pace(grid.rule, grid.steps_done + 1, latest, grid.history + replica * grid.rule.history());
  }
};

struct DropSlowest {
  static constexpr const char* label = "drop_slowest";
  ClockGrid grid;

  TAILBOUND_PORTABLE float operator()(std::uint32_t replica, std::uint32_t rank) const {
    return grid.work[replica * grid.model.ranks + rank];
  }
  TAILBOUND_PORTABLE void finish(std::uint32_t replica, float time) const {
    grid.growth[replica * grid.growth_stride] = time;
  }
};

template <class Executor>
class ExecutorClocks final : public Clocks {
 public:
  ExecutorClocks(Executor executor, const StepArrays& arrays, const SyncRule& rule)
      : executor_(std::move(executor)), uploads_(executor_) {
    const typename Executor::Range range("upload_model");
    executor_.require_memory("the clocks", 17.0 * arrays.scalars.ranks);
    grid_.model = arrays.placed(uploads_);
    grid_.rule = rule;
  }

  void start(Replicas replicas) override {
    const std::size_t count = replicas.count;
    grid_.replicas = replicas;
    grid_.steps_done = 0;
    grid_.sick_nodes =
        grid_.model.has_episodes() ? sick_nodes_.at_least(count * grid_.model.sick.units).data() : nullptr;
    grid_.work = work_.at_least(count * grid_.model.ranks).data();
    grid_.span_latest = span_latest_.at_least(count * grid_.unit_spans()).data();
    grid_.paces = paces_.at_least(count).data();
    grid_.history = history_.at_least(count * grid_.rule.history()).data();
    grid_.to = clocks(0).data();
    executor_.for_each(replicas.count * grid_.units(), ClearClocks{grid_});
  }

  void advance(std::uint32_t steps, float* growth) override {
    const typename Executor::Range range("advance_replicas");
    const std::uint32_t count = grid_.replicas.count;
    auto& results = growth_.at_least(std::size_t{count} * steps);
    grid_.growth_stride = steps;
    for (std::uint32_t step = 0; step < steps; ++step, ++grid_.steps_done) {
      grid_.growth = results.data() + step;
      if (grid_.sick_nodes != nullptr) executor_.for_each(count * grid_.model.sick.units, DrawEpisodes{grid_});
      executor_.for_each(count * groups_of(grid_.model.ranks, block_ranks), DrawWork{grid_});
      if (grid_.rule.coupling == Coupling::drop) {
        executor_.kth_per_segment(count, grid_.model.ranks, grid_.rule.dropped, DropSlowest{grid_});
        continue;
      }
      grid_.from = clocks(grid_.steps_done).data();
      grid_.to = clocks(grid_.steps_done + 1).data();
      executor_.max_per_segment(count * grid_.unit_spans(), smaller(grid_.units(), span_ranks), AdvanceClocks{grid_});
      executor_.max_per_segment(count, grid_.unit_spans(), SetPace{grid_});
    }
    executor_.download(results, std::size_t{count} * steps, growth);
  }

  std::vector<float> read() override {
    std::vector<float> all(std::size_t{grid_.replicas.count} * grid_.units());
    executor_.download(clocks(grid_.steps_done), all.size(), all.data());
    return all;
  }

 private:
  /// The copy that holds the clocks after that many steps.
  auto& clocks(std::uint64_t steps) {
    return (steps % 2 == 0 ? even_ : odd_).at_least(std::size_t{grid_.replicas.count} * grid_.units());
  }

  Executor executor_;
  Uploads<Executor> uploads_;
  ClockGrid grid_{};
  Scratch<Executor, std::uint8_t> sick_nodes_;
  Scratch<Executor, float> work_, even_, odd_, span_latest_, growth_;
  Scratch<Executor, Pace> paces_;
  Scratch<Executor, double> history_;
};

}  // namespace tailbound::kernels
