#pragma once

#include <cstdint>
#include <memory>
#include <vector>

#include "host/noise/trace.hpp"

namespace tailbound::stragglers {

/// A log's lasting factors, `all`, as `Fleet::traced` has them for a job of any size. Each of the job's stages takes
/// those of its share of the log's ranks, so that a slow stage stays one. The mean stays 1.
[[nodiscard]] std::shared_ptr<const std::vector<double>> traced_factors(
    const std::shared_ptr<const noise::Trace>& trace, const std::vector<double>& all, std::int64_t ranks,
    std::int64_t stages);

}  // namespace tailbound::stragglers
