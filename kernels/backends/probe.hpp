#pragma once

#include "kernels/barrier/step_model.hpp"

namespace tailbound::kernels {

/// A small made-up fleet for a device's start-up check. It takes whole and split segments, varied and identical ranks
/// and both kinds of event, and its arithmetic rounds differently if a multiply and an add are fused.
[[nodiscard]] StepArrays probe_model();

}  // namespace tailbound::kernels
