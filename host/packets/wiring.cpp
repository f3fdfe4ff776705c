#include "host/packets/wiring.hpp"

#include <algorithm>
#include <numeric>

#include "host/packets/agenda.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::packets {
namespace {

/// The least latency that is not far below that of most links. Shorter links, such as NVLink, stay inside a partition.
Time window_for(std::vector<Time> latencies) {
  constexpr Time shortest = 10'000;
  constexpr Time longest = 10'000'000;
  static_assert(longest <= Agenda::longest_window);
  std::ranges::sort(latencies);
  if (latencies.empty()) return longest;
  const auto least = std::ranges::lower_bound(latencies, std::max(shortest, latencies[latencies.size() * 3 / 4] / 4));
  return least == latencies.end() ? longest : std::min(*least, longest);
}

}  // namespace

Wiring::Wiring(const traffic::Fabric& of, double bandwidth_Bps, const PacketSettings& settings) : fabric(of) {
  constexpr double bytes_per_port = 1000;
  const graphs::Graph& graph = of.network.cables;
  require_memory(text_of("{}: simulating the packets on {} links", of.name, graph.links.size()),
                 bytes_per_port * static_cast<double>(of.exits.size()));
  const std::string a_speed = of.name + ", the speed of a link in bytes per second";
  const std::string a_latency = of.name + ", the latency of a link";
  std::vector<Time> latencies;
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    const double own_s =
        graph.latencies_s.empty() ? settings.link_latency_s.value_or(default_link_latency_s) : graph.latencies_s[i];
    check_quantity(a_speed, graph.links[i].capacity * bandwidth_Bps, speed_domain);
    check_quantity(a_latency, own_s, link_latency_domain);
    latencies.push_back(picoseconds(own_s));
  }
  window = window_for(latencies);

  const std::vector<graphs::Vertex> leaders =
      component_leaders(graph, [&](std::size_t link) { return latencies[link] < window; });
  std::vector<graphs::Vertex> order(graph.vertices());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](graphs::Vertex vertex) { return leaders[vertex]; });
  node_of_vertex.resize(graph.vertices());
  port_of_link.resize(of.exits.size());
  for (const graphs::Vertex vertex : order) {
    const auto node = static_cast<std::uint32_t>(nodes.size());
    const auto first_port = static_cast<std::uint32_t>(ports.size());
    if (leaders[vertex] == vertex) partitions.push_back({.first_port = first_port});
    for (const traffic::Fabric::Exit& exit : of.exits_of(vertex)) {
      port_of_link[exit.link] = ports.size();
      ports.push_back({.node = node,
                       .link = exit.link,
                       .latency = latencies[exit.link / 2],
                       .speed_Bps = of.capacity(exit.link) * bandwidth_Bps});
    }
    const bool may_forward = graph.roles[vertex] == graphs::Role::network_switch || graph.hosts_forward;
    node_of_vertex[vertex] = node;
    nodes.push_back({.vertex = vertex,
                     .first_port = first_port,
                     .end_port = static_cast<std::uint32_t>(ports.size()),
                     .partition = static_cast<std::uint32_t>(partitions.size() - 1),
                     .forwards = may_forward && ports.size() > first_port + 1});
    partitions.back().end_port = ports.size();
  }
  for (std::uint32_t rank = 0; rank < of.ranks(); ++rank)
    partitions[nodes[node_of_rank(rank)].partition].has_ranks = true;
  for (Port& port : ports) port.peer = port_of_link[port.link ^ 1];
}

void warn_of_unused_settings(const PacketSettings& settings, const traffic::Fabric& fabric, Warnings& warnings) {
  if (settings.link_latency_s && !fabric.network.cables.latencies_s.empty())
    warnings.add("unused-parameter",
                 text_of("`link_latency` is not used, as {} gives its links' latencies", fabric.name));
  if (settings.same_hash && fabric.routing != Routing::ecmp)
    warnings.add("unused-parameter", text_of("`same_hash` is used only by `routing=ecmp`"));
}

}  // namespace tailbound::packets
