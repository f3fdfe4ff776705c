#pragma once

// See docs/methods/flows.md.

#include <vector>

#include "host/traffic/fabric.hpp"
#include "kernels/engine.hpp"

namespace tailbound::traffic {

/// Times leave latency out.
struct Result {
  double time_s = 0;
  double ideal_s = 0;              ///< the longest that an endpoint needs for its own bytes
  std::vector<double> link_bytes;  ///< by directed link
};

/// `bandwidth_Bps` is that of a link of capacity 1. Equal flows that start together skip the events, unless
/// `force_events`.
[[nodiscard]] Result simulate_flows(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps,
                                    bool force_events, kernels::Engine& engine);

/// Every flow with its route.
struct RoutedFlows {
  std::vector<Flow> flows;
  std::vector<Route> routes;
  std::vector<double> capacities_Bps;  ///< by directed link
};

/// Refuses a pattern with more flows than the limit.
void check_flow_count(const Fabric& fabric, const Pattern& pattern);

/// Refuses a pattern too large for memory, before it allocates.
[[nodiscard]] RoutedFlows route_flows(const Fabric& fabric, const Pattern& pattern, double bandwidth_Bps);

/// When each flow ends, with the rates worked out again whenever one starts or ends. `progress` hears the share that
/// have.
[[nodiscard]] std::vector<double> run_events(const RoutedFlows& routed, const std::function<void(double)>& progress);

}  // namespace tailbound::traffic
