#pragma once

#include "graphs/network_case.hpp"
#include "tailbound/bounds.hpp"

namespace tailbound::graphs {

inline constexpr Domain gap_domain{.low = 1e-4, .high = 1};

[[nodiscard]] Need need_of(const AllToAllOptions& options);

/// Refuses a network whose bracket would be needed, and would not fit in memory.
void check_gap_fits(const Network& network, kernels::Engine& engine);

}  // namespace tailbound::graphs
