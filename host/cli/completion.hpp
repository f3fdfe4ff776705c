#pragma once

#include <string>
#include <vector>

#include "host/cli/command.hpp"

namespace tailbound::cli {

/// A script that completes the commands and their flags in bash, zsh or fish.
[[nodiscard]] std::string completion_script(const std::string& shell, const std::string& program,
                                            const std::vector<Command>& commands);

}  // namespace tailbound::cli
