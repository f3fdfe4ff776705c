#pragma once

// Slowness that a log shows, and that its model blames on no rank.

#include <string>

#include "host/logs/log_model.hpp"

namespace tailbound::logs {

/// Warns of slow steps without a period, of a change in the whole job's speed, and of ranks that are no suspects but
/// are slow in far more steps than the others, or in the last few. `last` and `skip_steps` are the names of the
/// settings that would leave such steps out.
void warn_of_unblamed_slowness(const LogModel& model, const std::string& last, const std::string& skip_steps,
                               Warnings& warnings);

}  // namespace tailbound::logs
