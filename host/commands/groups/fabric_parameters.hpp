#pragma once

// The parameters and columns of the commands that place a job on a network, and route its traffic.

#include "host/commands/groups/network_parameters.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound::commands {

/// What a command's --routing takes.
struct Routings {
  std::vector<Routing> offered;
  std::string help;
  std::string other_default{};  ///< ends the help's words on the default
};

[[nodiscard]] const Routings& flow_routings();
[[nodiscard]] const Routings& packet_routings();

/// --routing, --routes, --placement and --qps.
[[nodiscard]] Parameters fabric_parameters(const Routings& routings = flow_routings());

[[nodiscard]] JobFabric fabric_of(const Network& network, const Point& point,
                                  const Routings& routings = flow_routings());
/// Each network with each combination of the group "fabric".
[[nodiscard]] std::vector<JobFabric> given_fabrics(Inputs& inputs, const Routings& routings = flow_routings());

[[nodiscard]] const Columns<JobFabric>& fabric_columns();

}  // namespace tailbound::commands
