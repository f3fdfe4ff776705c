#pragma once

// The one file that knows CLI11.

#include <optional>
#include <string>
#include <vector>

#include "host/cli/command.hpp"

namespace tailbound::cli {

/// Fills the flags' targets from `arguments`. Returns the help if that was asked for, and refuses a fault.
/// `invocation` is what a user types before the flags.
[[nodiscard]] std::optional<std::string> parse_flags(const std::string& invocation, const Command& command,
                                                     const Flags& shared, std::vector<std::string> arguments);

}  // namespace tailbound::cli
