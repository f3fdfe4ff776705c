#include "host/commands/groups/fabric_parameters.hpp"

#include "host/traffic/simulation.hpp"

namespace tailbound::commands {
namespace {

const std::vector<std::string> routing_names{"ecmp",     "spray", "minimal", "valiant",
                                             "adaptive", "best",  "tables",  "dmodk"};
const std::vector<std::string> placement_names{"packed", "random"};

Values route_values(const Argument& argument, const Inputs& inputs) {
  return {ForwardingTables::read(file_of(argument), inputs.context())};
}

}  // namespace

const Routings& flow_routings() {
  static const Routings routings{
      {Routing::ecmp, Routing::spray, Routing::minimal, Routing::valiant, Routing::tables, Routing::dmodk},
      "the paths: ecmp (equal-cost multi-path) hashes each flow onto one shortest path; spray splits it over all of "
      "them; minimal is dimension order on "
      "a grid, and local-global-local on a dragonfly; valiant goes through every group or switch as a way-point; "
      "tables follows `routes`; dmodk picks a Clos's uplinks by the destination's number"};
  return routings;
}

const Routings& packet_routings() {
  static const Routings routings{
      {Routing::ecmp, Routing::spray, Routing::minimal, Routing::adaptive, Routing::tables, Routing::dmodk},
      "the paths: ecmp (equal-cost multi-path) hashes each flow onto one shortest path; "
      "spray deals its packets in turn to all "
      "of them; adaptive gives each packet to the shortest queue among them, or on a dragonfly takes detours; minimal, "
      "tables and dmodk are as in the command flows",
      ", and spray under `preset=uec`"};
  return routings;
}

Parameters fabric_parameters(const Routings& routings) {
  std::vector<std::string> choices;
  for (const Routing routing : routings.offered) choices.push_back(routing_names[static_cast<std::size_t>(routing)]);
  return {
      words("routing", choices,
            routings.help + " (default: ecmp, but tables with `routes`" + routings.other_default + ")")
          .needs("topology"),
      custom("routes", ParameterKind::single, "FILE", route_values,
             "the forwarding tables of an InfiniBand fabric, from dump_fts, ibroute or OpenSM's opensm-lfts.dump")
          .taking(ParameterData::file)
          .needs("topology"),
      words("placement", placement_names,
            "where the ranks are: packed onto the first endpoints, host by host, or random")
          .by_default("packed")
          .needs("topology"),
      numbers("qps", traffic::qps_domain, "the queue pairs of a flow, each of which ecmp hashes by itself (default 1)")
          .needs("topology")};
}

std::vector<JobFabric> given_fabrics(Inputs& inputs, const Routings& routings) {
  std::vector<JobFabric> fabrics;
  for (const Network& network :
       given_networks(inputs, [](const Network& /*network*/) { return graphs::Need::graph; })) {
    for (const Point& point : inputs.sweep("fabric")) fabrics.push_back(fabric_of(network, point, routings));
  }
  return fabrics;
}

JobFabric fabric_of(const Network& network, const Point& point, const Routings& routings) {
  JobFabric fabric{
      .network = network, .placement = point.get<RankPlacement>("placement"), .qps = point.find<std::int64_t>("qps")};
  if (const auto place = point.find<std::size_t>("routing")) fabric.routing = routings.offered[*place];
  if (!fabric.routing || fabric.routing == Routing::tables) fabric.routes = point.find<ForwardingTables>("routes");
  return fabric;
}

const Columns<JobFabric>& fabric_columns() {
  static const Columns<JobFabric> columns{
      {"routing", Input{"routing"},
       [](const JobFabric& fabric) { return routing_names[static_cast<std::size_t>(traffic::routing_of(fabric))]; }},
      {"routes", Input{"routes"},
       [](const JobFabric& fabric) {
         return only_if(fabric.routes.has_value(), fabric.routes ? fabric.routes->name() : "");
       }},
      {"placement", Input{"placement"},
       [](const JobFabric& fabric) { return placement_names[static_cast<std::size_t>(fabric.placement)]; }},
      {"qps", Input{"qps"}, [](const JobFabric& fabric) { return IfGiven{fabric.qps}; }}};
  return columns;
}

}  // namespace tailbound::commands
