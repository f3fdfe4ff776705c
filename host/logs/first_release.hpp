#pragma once

#include <cstdint>

#include "tailbound/logs.hpp"

namespace tailbound::logs {

/// What the checkpoints of the first release hold to know a log by: a checksum of the ranks' factors and the mean time,
/// as that release worked them out. Nothing here may change.
[[nodiscard]] std::uint32_t first_release_fingerprint(const StepLog& log, bool keep_suspects);

}  // namespace tailbound::logs
