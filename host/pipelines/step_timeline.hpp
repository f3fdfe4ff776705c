#pragma once

#include <functional>

#include "host/pipelines/plan.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::pipelines {

/// One step of several pipelines.
struct PipelineRuns {
  std::size_t count = 1;
  std::function<PipelineTimes(std::size_t pipeline)> times;
  std::vector<std::int64_t> dp_ranks;  ///< their numbers; if it is empty, they count from 0
};

/// A group for each pipeline, the slowest first, and a track for each stage. Of many pipelines it keeps the slowest.
[[nodiscard]] StepTimeline draw_timeline(const kernels::Schedule& schedule, const PipelineRuns& runs,
                                         Warnings& warnings);

}  // namespace tailbound::pipelines
