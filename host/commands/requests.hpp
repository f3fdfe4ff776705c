#pragma once

#include "tailbound/barrier.hpp"
#include "tailbound/commands.hpp"

namespace tailbound::commands {

[[nodiscard]] Arguments arguments_of(const BarrierRequest& request);

}  // namespace tailbound::commands
