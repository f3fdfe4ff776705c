#pragma once

#include "host/traffic/fabric.hpp"
#include "host/traffic/pattern.hpp"

namespace tailbound::traffic {

/// When the last endpoint could have sent and received its own flows, if nothing else were in their way. A flow between
/// nodes has an endpoint's links into the fabric, and one within a node has NVLink too.
[[nodiscard]] double ideal_time_s(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps);

}  // namespace tailbound::traffic
