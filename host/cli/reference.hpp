#pragma once

#include <string>
#include <vector>

#include "tailbound/commands.hpp"

namespace tailbound::cli {

/// The page docs/commands.md. `destinations` are the flags that only the command line has.
[[nodiscard]] std::string reference_page(const std::vector<ParameterInfo>& destinations);

}  // namespace tailbound::cli
