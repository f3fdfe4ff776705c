#pragma once

// The one file that knows CLI11.

#include <optional>
#include <string>
#include <vector>

#include "tailbound/commands.hpp"

namespace tailbound::cli {

/// "--ranks-per-node".
[[nodiscard]] std::string flag_of(const std::string& parameter);

/// What the help calls a parameter's value. Dots after it say that it takes a list.
[[nodiscard]] std::string value_name_of(const ParameterInfo& parameter);

struct ParsedFlags {
  Arguments arguments;
  std::optional<std::string> help;  ///< if that was asked for
};

/// Refuses a word that is not expected. `invocation` is what a user types before the flags.
[[nodiscard]] ParsedFlags parse_flags(const std::string& invocation, const CommandInfo& command,
                                      std::vector<std::string> words);

}  // namespace tailbound::cli
