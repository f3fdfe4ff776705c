#pragma once

// What one rank's spans say.

#include "host/replay/step_run.hpp"

namespace tailbound::replay {

/// Fills in the compute, communication and exposed times, for a step whose last task ends at `end_s`.
void account_for(const Program& program, const std::vector<TaskSpan>& spans, double end_s, ReplayResult& result);

[[nodiscard]] std::vector<StepTimeline::Track> tracks_of(const Program& program, const std::vector<TaskSpan>& spans);

}  // namespace tailbound::replay
