#pragma once

#include <deque>

#include "tailbound/pipeline.hpp"

namespace tailbound::pipelines {

/// Keeps the last results of `sample`, for rows that differ only in what follows from their step.
class SampledSteps {
 public:
  /// The noise must be a copy of the earlier model's, to be known again.
  [[nodiscard]] PipelineResult of(const PipelineModel& model, Context& context, double core_s, std::int64_t copies);

 private:
  struct Entry {
    PipelineModel model;
    double core_s;
    std::int64_t copies;
    PipelineResult result;
  };

  std::deque<Entry> kept_;
};

}  // namespace tailbound::pipelines
