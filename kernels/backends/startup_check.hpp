#pragma once

#include <string>

#include "kernels/backends/backend.hpp"

namespace tailbound::kernels {

/// A small made-up fleet of at least 23 ranks. It takes whole and split segments, varied and identical ranks and both
/// kinds of event, and its arithmetic rounds differently if a multiply and an add are fused.
[[nodiscard]] StepArrays probe_model(std::uint32_t ranks = 23);

/// Runs every kernel of a back end on a few thousand draws or a small ring, in milliseconds. Names the first work whose
/// result is not the scalar definition's, or is empty if all agree.
[[nodiscard]] std::string startup_mismatch(const Backend& backend);

}  // namespace tailbound::kernels
