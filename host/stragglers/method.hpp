#pragma once

#include <string>
#include <vector>

#include "host/stragglers/scenario.hpp"

namespace tailbound::stragglers {

[[nodiscard]] std::string name_of(Method method);

/// Sets the scenario's method from `--method`, and its steps as whole rounds. Refuses a method that cannot serve it.
void settle_method(Scenario& scenario, std::vector<std::string>& warnings);

}  // namespace tailbound::stragglers
