#pragma once

#include <array>
#include <map>

#include "host/replay/carrier.hpp"
#include "host/traffic/router.hpp"

namespace tailbound::replay {

/// For each exchange, the sum of its flows' routes.
class ExchangeRoutes {
 public:
  /// Routes the collectives of all the groups, which takes one search for each leaf. Refuses a flow that cannot arrive.
  ExchangeRoutes(const traffic::Fabric& fabric, const TaskGraph& graph);

  [[nodiscard]] const traffic::Route& of(const Exchange& exchange);

 private:
  /// Adds the flows of an exchange into the rank at that place.
  void add_flows_into(const Exchange& exchange, std::uint32_t place, traffic::Route& route);

  const traffic::Fabric& fabric_;
  traffic::RoutingTables tables_;
  traffic::Router router_;
  std::vector<std::array<traffic::Route, 2>> by_group_;  // of a ring, and of an all-to-all
  std::map<std::pair<std::uint32_t, std::uint32_t>, traffic::Route> by_pair_;
};

}  // namespace tailbound::replay
