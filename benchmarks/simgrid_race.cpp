// The same flows on the same paths, through this simulator and through SimGrid. Prints both times and how far the
// flows' ends differ, and fails if that is more than rounding. Usage: simgrid_race TOPOLOGY FLOWS STAGGER_S

#include <cstdio>
#include <random>
#include <set>
#include <simgrid/s4u.hpp>

#include "graphs/topology.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/stopwatch.hpp"

namespace {

namespace s4u = simgrid::s4u;
namespace traffic = tailbound::traffic;

constexpr double bandwidth_Bps = 1e9;

template <class Work>
double seconds_of(const Work& work) {
  const tailbound::Stopwatch watch;
  work();
  return watch.elapsed_s();
}

/// SimGrid has one route between two hosts, so no pair is drawn twice.
traffic::Pattern random_pattern(std::uint32_t ranks, std::size_t count, double stagger_s) {
  std::mt19937 random(1);
  std::set<std::pair<std::uint32_t, std::uint32_t>> pairs;
  std::vector<traffic::Flow> flows;
  while (flows.size() < count) {
    const traffic::Flow flow{static_cast<std::uint32_t>(flows.size()), static_cast<std::uint32_t>(random() % ranks),
                             static_cast<std::uint32_t>(random() % ranks),
                             static_cast<double>(10'000'000 + random() % 1'000'000'000),
                             stagger_s * static_cast<double>(random() % 100) / 100};
    if (flow.source != flow.destination && pairs.emplace(flow.source, flow.destination).second) flows.push_back(flow);
  }
  return traffic::listed(flows);
}

std::vector<s4u::Host*> build_platform(const traffic::RoutedFlows& routed, std::uint32_t ranks) {
  s4u::NetZone* zone = s4u::create_full_zone("fabric");
  std::vector<s4u::Host*> hosts;
  while (hosts.size() < ranks) hosts.push_back(zone->create_host("h" + std::to_string(hosts.size()), 1e9));
  std::vector<s4u::Link*> cables;
  while (2 * cables.size() < routed.capacities_Bps.size()) {
    cables.push_back(
        zone->create_split_duplex_link("l" + std::to_string(cables.size()), routed.capacities_Bps[2 * cables.size()])
            ->set_latency(0));
  }
  for (std::size_t i = 0; i < routed.flows.size(); ++i) {
    std::vector<s4u::LinkInRoute> path;
    for (const traffic::Use& use : routed.routes[i])
      path.emplace_back(cables[use.link / 2],
                        use.link % 2 == 0 ? s4u::LinkInRoute::Direction::UP : s4u::LinkInRoute::Direction::DOWN);
    zone->add_route(hosts[routed.flows[i].source]->get_netpoint(), hosts[routed.flows[i].destination]->get_netpoint(),
                    nullptr, nullptr, path, false);
  }
  zone->seal();
  return hosts;
}

}  // namespace

int main(int argc, char** argv) try {
  if (argc != 4) throw tailbound::InputError("usage: simgrid_race TOPOLOGY FLOWS STAGGER_S");
  const tailbound::graphs::BuiltNetwork network(tailbound::graphs::expand_spec(argv[1]).front().build({1, 0}));
  const traffic::Fabric fabric(network, {}, static_cast<double>(network.collapsed.graph.endpoints()), {1, 0}, argv[1]);
  const traffic::RoutedFlows routed =
      route_flows(fabric, random_pattern(fabric.ranks(), std::stoul(argv[2]), std::stod(argv[3])), bandwidth_Bps);
  std::vector<double> ours;
  const double our_s = seconds_of([&] { ours = run_events(routed, 0, [](double) {}); });

  s4u::Engine engine("simgrid_race");
  xbt_log_control_set("root.thresh:warning");
  for (const char* setting :
       {"network/model:CM02", "network/crosstraffic:0", "network/TCP-gamma:0", "maxmin/precision:1e-10"})
    s4u::Engine::set_config(setting);
  const std::vector<s4u::Host*> hosts = build_platform(routed, fabric.ranks());
  std::vector<double> theirs(ours.size());
  for (std::size_t i = 0; i < theirs.size(); ++i) {
    s4u::Actor::create("flow", hosts[routed.flows[i].source], [&, i] {
      const traffic::Flow& flow = routed.flows[i];
      s4u::this_actor::sleep_until(flow.start_s);
      s4u::Comm::sendto(hosts[flow.source], hosts[flow.destination], static_cast<std::uint64_t>(flow.bytes));
      theirs[i] = s4u::Engine::get_clock();
    });
  }
  const double their_s = seconds_of([&] { engine.run(); });
  double difference = 0;
  for (std::size_t i = 0; i < ours.size(); ++i) difference = std::max(difference, std::abs(ours[i] / theirs[i] - 1));
  std::printf("%g %g %g\n", our_s, their_s, difference);
  return difference < 1e-6 ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "error: %s\n", error.what());
  return 2;
}
