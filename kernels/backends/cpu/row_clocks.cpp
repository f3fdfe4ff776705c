// Coupled clocks for a CPU. A step draws the whole row of undisturbed times on vectors, patches in the few events, and
// moves the clocks on vectors.

#include "kernels/backends/cpu/row_clocks.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "kernels/clocks/host_clocks.hpp"

namespace tailbound::kernels::cpu {
namespace {

/// The nodes that are in an episode of sickness. It costs what they and the new ones cost, not what all nodes do.
class Episodes {
 public:
  void step(const StepModel& model, Moment at, bool first_step) {
    if (first_step) nodes_.clear();
    fallen_.clear();
    const Events& events = first_step ? model.sick : model.falls;
    visit_events(events, at, 0, events.units, [&](std::uint32_t node) {
      if (!std::ranges::binary_search(nodes_, node)) fallen_.push_back(node);
    });
    std::erase_if(nodes_, [&](std::uint32_t node) { return !in_episode(model, at, node, false, true); });
    const auto middle = nodes_.insert(nodes_.end(), fallen_.begin(), fallen_.end());
    std::inplace_merge(nodes_.begin(), middle, nodes_.end());
  }

  [[nodiscard]] const std::vector<std::uint32_t>& nodes() const { return nodes_; }

 private:
  std::vector<std::uint32_t> nodes_;
  std::vector<std::uint32_t> fallen_;
};

/// For each line of the grid, where its neighbouring lines start.
std::vector<std::uint32_t> neighbouring_lines(const SyncRule& rule, const ClockLines& shape) {
  std::vector<std::uint32_t> starts;
  for (std::uint32_t line = 0; line < shape.lines; ++line) {
    std::uint32_t stride = 1;
    for (std::uint32_t dim = 1; dim < rule.dims; stride *= rule.sides[dim++]) {
      const std::uint32_t place = line / stride % rule.sides[dim];
      for (const std::uint32_t shift : {1U, rule.sides[dim] - 1}) {
        starts.push_back((line - place * stride + (place + shift) % rule.sides[dim] * stride) * shape.pitch());
      }
    }
  }
  return starts;
}

class RowReplica {
 public:
  RowReplica(const SimdKernels& simd, const StepModel& model, const SyncRule& rule)
      : simd_(&simd), model_(model), rule_(rule), work_(model.ranks + row_slack), history_(rule.history()) {
    const std::uint32_t units = groups_of(model.ranks, rule.group);
    shape_.halo = rule.dims > 0;
    shape_.length = shape_.halo ? rule.sides[0] : units;
    shape_.lines = units / shape_.length;
    shape_.sides = shape_.halo ? 2 * (rule.dims - 1) : 0;
    neighbours_ = neighbouring_lines(rule, shape_);
    for (auto& copy : copies_) copy.resize(std::size_t{shape_.lines} * shape_.pitch() + widest_vector + 1);
  }

  void restart() {
    steps_ = 0;
    shape_.pace = {0, 0};
    if (rule_.coupling != Coupling::drop) std::ranges::fill(copies_[0], 0);
  }

  float step(std::uint64_t number, StepCount done) {
    draw_work({model_.seed, number});
    ++steps_;
    if (rule_.coupling == Coupling::drop) return latest_kept();
    for (std::uint32_t unit = 0; rule_.group > 1 && unit < shape_.length; ++unit) {
      const std::uint32_t first = unit * rule_.group;
      float longest = no_time;
      for (std::uint32_t rank = first; rank < std::min(first + rule_.group, model_.ranks); ++rank)
        longest = std::max(longest, work_[rank]);
      work_[unit] = longest;
    }
    shape_.neighbours = neighbours_.data();
    shape_.work = work_.data();
    shape_.from = copies_[(steps_ - 1) % 2].data() + 1;
    shape_.to = copies_[steps_ % 2].data() + 1;
    shape_.pace = next_pace(rule_, done.next(rule_), simd_->advance_clocks(shape_), history_.data());
    return shape_.pace.latest;
  }

  [[nodiscard]] std::vector<float> clocks() const {
    std::vector<float> all;
    for (std::size_t line = 0; line < shape_.lines; ++line) {
      const float* first = copies_[steps_ % 2].data() + 1 + line * shape_.pitch();
      all.insert(all.end(), first, first + shape_.length);
    }
    return all;
  }

 private:
  void draw_work(Moment at) {
    simd_->draw_row(model_, at.step, work_.data());
    const auto sicken = [&](std::uint32_t node) {
      const std::uint32_t first = node * model_.ranks_per_node;
      for (std::uint32_t rank = first; rank < std::min(first + model_.ranks_per_node, model_.ranks); ++rank)
        work_[rank] *= model_.sick_factor;
    };
    if (model_.has_episodes()) {
      episodes_.step(model_, at, steps_ == 0);
      std::ranges::for_each(episodes_.nodes(), sicken);
    } else {
      visit_events(model_.sick, at, 0, model_.sick.units, sicken);
    }
    visit_events(model_.spike, at, 0, model_.ranks, [&](std::uint32_t rank) { work_[rank] += model_.spike_delay; });
  }

  /// Selects among the few above a bar taken from an earlier step, or among all if too few pass it.
  float latest_kept() {
    float* const kept = copies_[0].data();
    std::size_t count = simd_->keep_at_least(work_.data(), model_.ranks, bar_, kept);
    if (count <= rule_.dropped) count = simd_->keep_at_least(work_.data(), model_.ranks, no_time, kept);
    const std::size_t enough = rule_.dropped + rule_.dropped / 2 + 16;
    if (count > 2 * enough) {
      std::nth_element(kept, kept + enough, kept + count, std::greater());
      bar_ = kept[enough];
      count = enough;
    }
    std::nth_element(kept, kept + rule_.dropped, kept + count, std::greater());
    return kept[rule_.dropped];
  }

  const SimdKernels* simd_;
  StepModel model_;
  SyncRule rule_;
  std::vector<float> work_;
  std::vector<double> history_;
  ClockLines shape_{};
  std::vector<std::uint32_t> neighbours_;
  std::array<std::vector<float>, 2> copies_;
  Episodes episodes_;
  std::uint64_t steps_ = 0;
  float bar_ = no_time;
};

}  // namespace

std::unique_ptr<Clocks> make_row_clocks(const SimdKernels& simd, const StepArrays& arrays, const SyncRule& rule) {
  return std::make_unique<HostClocks<RowReplica>>(RowReplica(simd, arrays.on_host(), rule), rule);
}

}  // namespace tailbound::kernels::cpu
