#pragma once

#include <string>
#include <vector>

#include "host/noise/distribution.hpp"
#include "support/text/text_file.hpp"

namespace tailbound::noise {

/// An OS-noise trace, laid out on its undisturbed time.
struct Detours {
  std::vector<double> places_s;  ///< ascending
  std::vector<double> durations_s;
  double undisturbed_s = 0;
};

/// Reads Netgauge's selfish-detour output: a start and a duration per line, in nanoseconds.
[[nodiscard]] Detours read_detours(const TextFile& file, std::vector<std::string>& warnings);

/// The time, over `work_s`, of that much work begun at a random point of the trace, which wraps round.
[[nodiscard]] Distribution work_with_detours(const Detours& trace, double work_s);

}  // namespace tailbound::noise
