#include "kernels/pipeline/plain_pipelines.hpp"

#include <algorithm>

#include "kernels/barrier/plain_draws.hpp"
#include "kernels/pipeline/pipeline_time.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::kernels {

PlainPipelines::PlainPipelines(const PipelineArrays& arrays, std::uint64_t step)
    : schedule_(arrays.schedule),
      model_(arrays.on_host()),
      stream_{model_.fleet.seed, step},
      spiked_ranks_(struck_in_step(model_.fleet.spike, stream_)) {
  const std::vector<std::uint8_t> sick_nodes = struck_in_step(model_.fleet.sick, stream_);
  for (std::uint32_t member = 0; member < model_.fleet.ranks; ++member) {
    check_cancelled_at(member);
    const float drawn = model_.draws_per_operation ? 1 : own_draw(model_.fleet, stream_, member);
    member_factors_.push_back(with_factors(model_.fleet, stream_, member, drawn, sick_nodes));
  }
}

float PlainPipelines::factor_of(std::uint32_t pipeline, std::uint32_t place) const {
  float largest = 0;
  for (std::uint32_t i = 0; i < model_.members; ++i) {
    float factor = member_factors_[model_.first_member(pipeline, model_.operations[place].stage) + i];
    if (model_.draws_per_operation) {
      const std::uint32_t index = pipeline * model_.members + i;
      const Words words = draw(stream_, Purpose::operation, index, place / block_operations);
      factor *= look_up(model_.fleet.table, words.at(place % block_operations), stream_, index);
    }
    largest = std::max(largest, factor);
  }
  return largest;
}

std::vector<OperationTimes<float>> PlainPipelines::run(std::uint32_t pipeline) const {
  std::vector<float> delays(model_.operation_count);
  const std::uint32_t ranks = model_.stages * model_.stage_ranks;
  for (std::uint32_t rank = pipeline * ranks; !spiked_ranks_.empty() && rank < (pipeline + 1) * ranks; ++rank) {
    if (spiked_ranks_[rank] != 0) delays[delayed_place(model_, stream_, rank)] = model_.fleet.spike_delay;
  }
  return run_schedule(schedule_, model_.transfer, [&](std::uint32_t place, float start) {
    return start + model_.durations[place] * factor_of(pipeline, place) + delays[place];
  });
}

}  // namespace tailbound::kernels
