#include "host/traffic/fabric.hpp"

#include <map>
#include <numeric>
#include <utility>

#include "graphs/rank_order.hpp"
#include "kernels/random/shuffle.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::traffic {

Fabric::Fabric(const graphs::BuiltNetwork& graph, const JobFabric& job, double ranks, kernels::RandomStream random,
               std::string title, std::optional<std::int64_t> node_gpus)
    : network(graph),
      routing(routing_of(job)),
      routes(job.routes),
      parts(routing == Routing::ecmp ? job.qps.value_or(1) : 1),
      stream(random),
      name(std::move(title)),
      nvlink(graph.cables),
      leaves_nodes_out(node_gpus.has_value()),
      hosts(endpoints_in_rank_order(graph.cables)),
      offsets(graph.cables.vertices() + 1),
      exits(2 * graph.cables.links.size()) {
  const graphs::Graph& cables = graph.cables;
  check_room(name, static_cast<double>(hosts.size()), ranks);
  const auto count = static_cast<std::size_t>(ranks);
  if (node_gpus) {
    place_by_node(job.placement, count, *node_gpus);
  } else {
    if (job.placement == RankPlacement::random)
      kernels::shuffle_front(hosts, count, random, kernels::Purpose::placement);
    hosts.resize(count);
    for (std::size_t rank = 0; rank < count && nvlink.gpus > 1; ++rank) nodes.push_back(nvlink.leaders[hosts[rank]]);
  }

  for (const graphs::Link& cable : cables.links) {
    ++offsets[cable.a + 1];
    ++offsets[cable.b + 1];
  }
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<std::uint32_t> next = offsets;
  for (std::uint32_t link = 0; link < exits.size(); ++link) {
    const graphs::Link& cable = cables.links[link / 2];
    const auto [tail, head] = link % 2 == 0 ? std::pair(cable.a, cable.b) : std::pair(cable.b, cable.a);
    exits[next[tail]++] = {head, graph.collapsed.vertex_of[head], link};
  }
  if (!routes_by_family() || cables.grid.empty()) return;
  for (const graphs::Link& cable : cables.links) grid_sides.push_back(cables.grid_side(cable));
}

void Fabric::place_by_node(RankPlacement placement, std::size_t count, std::int64_t node_gpus) {
  auto per_node = static_cast<std::size_t>(node_gpus);
  std::vector<std::vector<Vertex>> by_node = endpoints_by_node(hosts, nvlink, per_node);
  std::vector<std::uint32_t> order(by_node.size());
  std::iota(order.begin(), order.end(), 0);
  if (placement == RankPlacement::random)
    kernels::shuffle_front(order, order.size(), stream, kernels::Purpose::placement);
  // A node that lacks a GPU would split the groups of all the nodes after it.
  std::stable_partition(order.begin(), order.end(),
                        [&](std::uint32_t node) { return by_node[node].size() >= per_node; });
  for (hosts.clear(); hosts.size() < count; ++per_node) {
    hosts.clear();
    nodes.clear();
    for (const std::uint32_t node : order) {
      const auto taken = static_cast<std::ptrdiff_t>(std::min({by_node[node].size(), per_node, count - hosts.size()}));
      hosts.insert(hosts.end(), by_node[node].begin(), by_node[node].begin() + taken);
      nodes.resize(hosts.size(), node);
    }
  }
}

std::vector<Vertex> Fabric::hosts_of(const RankGroups& groups, std::uint32_t rank) const {
  std::vector<Vertex> found(groups.size(rank));
  for (std::uint32_t place = 0; place < found.size(); ++place) found[place] = hosts[groups.members(rank)(place)];
  return found;
}

std::vector<double> Fabric::capacities_Bps(double bandwidth_Bps) const {
  std::vector<double> speeds_Bps(exits.size());
  for (std::uint32_t link = 0; link < exits.size(); ++link) speeds_Bps[link] = capacity(link) * bandwidth_Bps;
  return speeds_Bps;
}

void check_room(const std::string& network, double endpoints, double ranks) {
  if (ranks > endpoints)
    refuse("{} has {} endpoints, too few for {} ranks", network, number_text(endpoints), number_text(ranks));
}

std::vector<double> peers_on_other_nodes(const Fabric& fabric, const RankGroups& groups) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, double> in_node;
  const auto own = [&](std::uint32_t rank) -> double& { return in_node[{groups.first(rank), fabric.nodes[rank]}]; };
  for (std::uint32_t rank = 0; rank < fabric.nodes.size(); ++rank) ++own(rank);
  std::vector<double> peers(groups.ranks);
  for (std::uint32_t rank = 0; rank < groups.ranks; ++rank)
    peers[rank] = groups.size(rank) - (fabric.nodes.empty() ? 1 : own(rank));
  return peers;
}

std::vector<double> exchange_peers(const Fabric& fabric, const RankGroups& groups) {
  if (fabric.leaves_nodes_out) return peers_on_other_nodes(fabric, groups);
  std::vector<double> peers(groups.ranks);
  for (std::uint32_t rank = 0; rank < groups.ranks; ++rank) peers[rank] = groups.size(rank) - 1;
  return peers;
}

}  // namespace tailbound::traffic
