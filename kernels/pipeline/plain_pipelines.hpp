#pragma once

#include <vector>

#include "kernels/pipeline/pipeline_model.hpp"

namespace tailbound::kernels {

/// One step of every pipeline, with no shortcut. The fast kernels are held to these bits, and a timeline shows them.
class PlainPipelines {
 public:
  /// It refers to the arrays.
  PlainPipelines(const PipelineArrays& arrays, std::uint64_t step);

  /// The times of one pipeline's operations, in the order of the schedule.
  [[nodiscard]] std::vector<OperationTimes<float>> run(std::uint32_t pipeline) const;

 private:
  [[nodiscard]] float factor_of(std::uint32_t pipeline, std::uint32_t place) const;

  const Schedule& schedule_;
  PipelineStepModel model_;
  RandomStream stream_;
  std::vector<float> member_factors_;
  std::vector<std::uint8_t> spiked_ranks_;
};

}  // namespace tailbound::kernels
