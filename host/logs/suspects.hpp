#pragma once

#include "host/logs/log_model.hpp"

namespace tailbound::logs {

/// The share of healthy logs with a normal spread in which some rank passes for a suspect.
inline constexpr double false_alarms = 0.01;

/// Sets each rank's `slow` and `suspect`, and the model's `stage_medians`.
void mark_suspects(LogModel& model);

/// Says so if slow ranks were taken for structure, or slow racks could be a stage. `pp` and `ranks_per_rack` are the
/// names of the settings that would tell.
void warn_of_structure(const LogModel& model, const std::string& pp, const std::string& ranks_per_rack,
                       Warnings& warnings);

}  // namespace tailbound::logs
