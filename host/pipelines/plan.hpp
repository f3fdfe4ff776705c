#pragma once

// A pipeline without noise.

#include <string>
#include <vector>

#include "kernels/pipeline/schedule.hpp"
#include "support/text/units.hpp"
#include "tailbound/pipeline.hpp"

namespace tailbound::pipelines {

/// By the order of `PipelineSchedule`.
inline const std::vector<std::string> schedule_names{"1f1b", "gpipe"};

inline constexpr Domain stage_factor_domain{.low = 1e-6, .high = 1e6};

/// Refuses a schedule that cannot run, or that is too large.
void check_plan(const PipelinePlan& plan);
/// The same, and its times. It does not look at the noise.
void check_times(const PipelineModel& model);

[[nodiscard]] inline std::int64_t ranks_of(const PipelinePlan& plan) { return plan.tp * plan.pp * plan.dp; }
[[nodiscard]] kernels::Schedule schedule_of(const PipelinePlan& plan);

/// "1/1/1/1.1".
[[nodiscard]] std::string factors_text(const std::vector<double>& factors);

/// For which the mean stage is busy in a step.
[[nodiscard]] double mean_work_s(const PipelineModel& model);

/// The time of each kind of operation on each stage.
class PassTimes {
 public:
  explicit PassTimes(const PipelineModel& model);

  /// In seconds, of the operation at that place.
  [[nodiscard]] double at(const kernels::Schedule& schedule, std::size_t place) const {
    return times_s_[2 * schedule.operations[place].stage + (schedule.labels[place].backward ? 1 : 0)];
  }

 private:
  std::vector<double> times_s_;
};

using PipelineTimes = std::vector<kernels::OperationTimes<double>>;

[[nodiscard]] PipelineTimes run_without_noise(const PipelineModel& model, const kernels::Schedule& schedule);
[[nodiscard]] PipelineResult without_noise(const PipelineModel& model, const kernels::Schedule& schedule);

/// Sets the mean step, and what follows from it and `ideal_s`.
void set_mean_step(const Estimate& step_s, PipelineResult& result);

}  // namespace tailbound::pipelines
