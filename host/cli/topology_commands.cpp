#include <memory>

#include "graphs/families/families.hpp"
#include "host/cli/command.hpp"
#include "tailbound/topology.hpp"

namespace tailbound::cli {
namespace {

Flags network_flags(Networks& networks) {
  std::string specs = "a file (- is standard input), or a spec such as";
  for (const graphs::Family& family : graphs::families()) specs += "\n  " + family.name + ":" + family.example;
  return {{"TOPOLOGY", &networks.topologies, "", specs},
          {"--fail-links", &networks.fail_links, "LIST", "links that fail at random: a count, or a share such as 2%"},
          {"--fail-nodes", &networks.fail_nodes, "LIST", "the same for nodes"},
          {"--trials", &networks.trials, "N", "draw the failures N times, a row for each"}};
}

Flag sweep_flag(Networks& networks) {
  return {"--method", &networks.method, "NAME",
          "auto, or sweep to search from every source even where a formula answers"};
}

Command distances_command() {
  const auto request = std::make_shared<DistancesRequest>();
  return {.name = "distances",
          .summary = "Hop counts over all pairs of endpoints",
          .examples = {"hypercube:40", "torus:32x32x32 --fail-links 1% --trials 3", "mesh:8x8 --histogram"},
          .flags = network_flags(request->networks) +
                   Flags{sweep_flag(request->networks),
                         {"--histogram", &request->histogram, "", "give the pairs at each distance"}},
          .heavy = true,
          .run = [request](const RunOptions& options) { return distances(*request, options); }};
}

Command aas_command() {
  const auto request = std::make_shared<AasRequest>();
  return {
      .name = "aas",
      .summary = "Proved bounds on the time of an all-to-all scatter",
      .examples = {"torus:32x32x32 hypercube:15 --size 1MiB --bandwidth 400Gb/s", "torus:8x8x8 --fail-links 0:10%:+2%"},
      .flags = network_flags(request->networks) +
               Flags{sweep_flag(request->networks),
                     {"--size", &request->size, "BYTES", "of one message"},
                     {"--bandwidth", &request->bandwidth, "RATE", "of a link of capacity 1"}},
      .heavy = true,
      .run = [request](const RunOptions& options) { return aas(*request, options); }};
}

}  // namespace

std::vector<Command> topology_commands() { return {distances_command(), aas_command()}; }

}  // namespace tailbound::cli
