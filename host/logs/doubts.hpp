#pragma once

// Slowness that a log shows, and that its model blames on no rank.

#include <string>

#include "host/logs/log_model.hpp"

namespace tailbound::logs {

/// Names a rank that is no suspect, but is slow in far more steps than the others are, or in the last few.
void warn_of_unsteady_ranks(const LogModel& model, Warnings& warnings);

/// Says so if the whole job's speed changed, or if slow steps without a period were taken to recur. `last` and
/// `skip_steps` are the names of the settings that would leave those out.
void warn_of_unsteady_job(const LogModel& model, const std::string& last, const std::string& skip_steps,
                          Warnings& warnings);

}  // namespace tailbound::logs
