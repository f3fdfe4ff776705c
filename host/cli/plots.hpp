#pragma once

#include <string>

#include "tailbound/plot.hpp"

namespace tailbound::cli {

/// Whether a command takes --plot.
[[nodiscard]] bool has_plot(const std::string& command);

/// What that draws for these rows of the command.
[[nodiscard]] Plot plot_for(const std::string& command, const Table& rows);

}  // namespace tailbound::cli
