#pragma once

// From the model of a log to the noise of a forecast.

#include "host/logs/log_model.hpp"
#include "host/noise/noise.hpp"

namespace tailbound::logs {

[[nodiscard]] noise::Trace make_trace(const std::string& name, LogModel model, bool fit_tail, Warnings& warnings);

}  // namespace tailbound::logs
