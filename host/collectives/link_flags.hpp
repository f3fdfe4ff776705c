#pragma once

#include <string>
#include <vector>

#include "host/collectives/algorithms.hpp"
#include "support/text/spec.hpp"
#include "tailbound/costs.hpp"

namespace tailbound::collectives {

/// The flags --latency and --bandwidth, with a calibration log standing in for whichever was left out.
[[nodiscard]] std::vector<NumberFlag> link_flags(const LinkCost& link, std::vector<std::string>& warnings);

[[nodiscard]] inline Link link_of(const Settings& point) { return {point["latency_s"], point["bandwidth_Bps"]}; }

}  // namespace tailbound::collectives
