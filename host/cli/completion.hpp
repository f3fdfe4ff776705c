#pragma once

#include <string>
#include <vector>

#include "tailbound/commands.hpp"

namespace tailbound::cli {

/// A script that completes the commands and their flags in bash, zsh or fish.
[[nodiscard]] std::string completion_script(const std::string& shell, const std::string& program,
                                            const std::vector<CommandInfo>& commands);

}  // namespace tailbound::cli
