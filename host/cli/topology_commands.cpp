#include <memory>

#include "graphs/families/families.hpp"
#include "host/cli/command.hpp"
#include "tailbound/flows.hpp"

namespace tailbound::cli {
namespace {

Flags network_flags(Networks& networks) {
  std::string specs = "a file (- is standard input), or a spec such as";
  for (const graphs::Family& family : graphs::families()) specs += "\n  " + family.name + ":" + family.example;
  return Flags{{"TOPOLOGY", &networks.topologies, "", specs}} + damage_flags(networks);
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
          .resumable = true,
          .run = [request](const RunOptions& options) { return distances(*request, options); }};
}

Command aas_command() {
  const auto request = std::make_shared<AasRequest>();
  return {
      .name = "aas",
      .summary = "Proved bounds on the time of an all-to-all scatter",
      .examples = {"torus:32x32x32 hypercube:15 --size 1MiB --bandwidth 400Gb/s",
                   "torus:8x8x8 --fail-links 0:10%:+5% --gap 2%",
                   "fabric.ibnetdiscover --endpoints 'gpu[001-064]' --total-size 1GB --links-out hot.csv"},
      .flags = network_flags(request->networks) +
               Flags{sweep_flag(request->networks),
                     {"--size", &request->size, "BYTES", "of one message"},
                     {"--bandwidth", &request->bandwidth, "RATE", "of a link of capacity 1 (default: the file's)"},
                     {"--total-size", &request->total_size, "BYTES",
                      "of one endpoint's blocks for all endpoints, in place of --size"},
                     {"--injection", &request->injection, "RATE",
                      "shared among an endpoint's links, in place of --bandwidth"},
                     {"--gap", &request->gap, "SHARE", "drive the bound and a real routing until they are this close"},
                     {"--max-time", &request->max_time, "TIME", "stop that early, with a bracket that still holds"},
                     {"--write-cut", &request->write_cut, "FILE", "list the side of each node in the best cut"},
                     {"--links-out", &request->links_out, "FILE", "list the cables, the most loaded first"}},
      .heavy = true,
      .run = [request](const RunOptions& options) { return aas(*request, options); }};
}

Command topology_command() {
  const auto request = std::make_shared<TopologyRequest>();
  return {.name = "topology",
          .summary = "Summarise a network, or convert it to another format",
          .examples = {"fabric.ibnetdiscover", "dragonfly:p=4,a=8,h=4 --write dragonfly.graphml"},
          .flags = network_flags(request->networks) +
                   Flags{{"--write", &request->write, "FILE", "write the network there"},
                         {"--to", &request->to, "FORMAT",
                          "edges, metis, graphml, dot, simai or anynet (default: by the extension)"}},
          .heavy = true,
          .run = [request](const RunOptions& options) { return topology(*request, options); }};
}

Command flows_command() {
  const auto request = std::make_shared<FlowsRequest>();
  return {
      .name = "flows",
      .summary = "The time that traffic takes under real routing and placement",
      .examples = {"fattree:k=16 --pattern permutation --size 1GB --bandwidth 400Gb/s --routing ecmp,spray",
                   "torus:8x8 --pattern alltoall --size 1MB --bandwidth 25GB/s --fail-links 2 --trials 3"},
      .flags =
          network_flags(request->networks) + policy_flags(request->routing, request->placement) +
          Flags{
              {"--pattern", &request->pattern, "NAME",
               "alltoall, ring-allreduce, permutation, or a table of\nsource, destination, bytes and perhaps start_s"},
              {"--size", &request->size, "BYTES", "of a message, or of a ring's buffer"},
              {"--bandwidth", &request->bandwidth, "RATE", "of a link of capacity 1 (default: the file's)"},
              {"--latency", &request->latency, "TIME", "(default 0)"},
              {"--ranks", &request->ranks, "N", "(default: every endpoint)"},
              {"--method", &request->networks.method, "NAME", "auto, or events to simulate them even for equal flows"},
              {"--links-out", &request->links_out, "FILE", "list the cables, the most loaded first"}},
      .heavy = true,
      .run = [request](const RunOptions& options) { return flows(*request, options); }};
}

}  // namespace

Flags damage_flags(Networks& networks) {
  return {{"--fail-links", &networks.fail_links, "LIST", "links that fail at random: a count, or a share such as 2%"},
          {"--fail-nodes", &networks.fail_nodes, "LIST", "the same for nodes"},
          {"--trials", &networks.trials, "N", "draw everything random N times, a row for each"},
          {"--remove", &networks.remove, "NAMES", "nodes to take out, as a Slurm host list: leaf7,cn[01-04]"},
          {"--endpoints", &networks.endpoints, "NAMES", "only these send and receive: one job's hosts"},
          {"--from", &networks.from, "FORMAT",
           "edges, metis, mtx, graphml, dot, ibnetdiscover, slurm, simai or anynet\n(default: told from the content)"}};
}

Flags policy_flags(std::string& routing, std::string& placement) {
  return {{"--routing", &routing, "NAMES", "ecmp (default) hashes a flow onto one shortest path; spray splits it"},
          {"--placement", &placement, "NAMES", "packed (default) or random"}};
}

std::vector<Command> topology_commands() {
  return {distances_command(), aas_command(), topology_command(), flows_command()};
}

}  // namespace tailbound::cli
