#pragma once

#include <vector>

#include "host/traffic/router.hpp"
#include "support/runtime/runtime.hpp"

namespace tailbound::traffic {

/// The ranks in the order that suits a `Router`.
[[nodiscard]] std::vector<std::uint32_t> in_routing_order(const Fabric& fabric);

/// The load of each directed link, in flows of the pattern's `bytes`. Unless they are hashed, those to hosts with the
/// same neighbours are routed as one.
[[nodiscard]] std::vector<double> count_flows(const RoutingTables& tables, const Pattern& pattern, Context& context);

/// The same for all-to-all, from the flows into one rank, where every link carries what the others of its kind do.
[[nodiscard]] std::vector<double> count_symmetric_flows(const RoutingTables& tables);

}  // namespace tailbound::traffic
