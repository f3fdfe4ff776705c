#pragma once

#include "host/stragglers/scenario.hpp"

namespace tailbound::stragglers {

/// Where a forecast rests on a log's tail, says how far it moves when the log is resampled, and warns if that is far.
void add_resampling(const Scenario& scenario, BarrierResult& result, Warnings& warnings);

}  // namespace tailbound::stragglers
