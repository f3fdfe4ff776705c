#pragma once

// What the user sees of a command's rows.

#include "host/commands/tables/command.hpp"

namespace tailbound::commands {

/// Refuses a name in `columns`, `x` or `y` that the command can never give, before any work is done.
void check_column_names(const Command& command, const Inputs& shared);

/// Those that the request names, if it asks for only some.
[[nodiscard]] std::vector<std::string> shown_columns(const Command& command, const Inputs& shared);

/// Marks the boolean columns, chooses the plot, and leaves in the report's table the columns that were asked for.
void present(const Command& command, const Inputs& inputs, const Inputs& shared, Report& report);

}  // namespace tailbound::commands
