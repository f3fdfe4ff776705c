#pragma once

#include <string>
#include <vector>

#include "host/stragglers/scenario.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::stragglers {

/// By the order of `BarrierMethod`.
inline const std::vector<std::string> method_names{"auto", "exact", "order", "direct"};

/// Sets the scenario's method from its model's, and its steps as whole rounds. Refuses a method that cannot serve it.
void settle_method(Scenario& scenario, Warnings& warnings);

}  // namespace tailbound::stragglers
