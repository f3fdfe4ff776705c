#pragma once

// A step's draws for every rank, with no shortcut. The fast kernels are held to these bits.

#include <vector>

#include "kernels/barrier/step_time.hpp"

namespace tailbound::kernels {

/// Whether an event strikes each unit.
[[nodiscard]] std::vector<std::uint8_t> struck_in_step(const Events& events, RandomStream stream);

/// `time` times a rank's lasting factor, its rack's factor and its node's sickness. `sick_nodes` is empty in a model
/// without sickness.
[[nodiscard]] float with_factors(const StepModel& model, RandomStream stream, std::uint32_t rank, float time,
                                 const std::vector<std::uint8_t>& sick_nodes);

/// A rank's own draw.
[[nodiscard]] float own_draw(const StepModel& model, RandomStream stream, std::uint32_t rank);

/// Every rank's time: its own draw with its factors, plus its spike.
[[nodiscard]] std::vector<float> every_rank_time(const StepModel& model, RandomStream stream,
                                                 const std::vector<std::uint8_t>& sick_nodes);

}  // namespace tailbound::kernels
