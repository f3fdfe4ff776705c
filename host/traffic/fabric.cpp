#include "host/traffic/fabric.hpp"

#include <numeric>
#include <utility>

#include "kernels/random/shuffle.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::traffic {

using graphs::Vertex;

Fabric::Fabric(const graphs::BuiltNetwork& graph, Routing chosen, RankPlacement placement, double ranks,
               kernels::RandomStream random, std::string title)
    : network(graph),
      routing(chosen),
      stream(random),
      name(std::move(title)),
      offsets(graph.cables.vertices() + 1),
      exits(2 * graph.cables.links.size()) {
  const graphs::Graph& cables = graph.cables;
  for (Vertex vertex = 0; vertex < cables.vertices(); ++vertex) {
    if (cables.roles[vertex] == graphs::Role::endpoint) hosts.push_back(vertex);
  }
  if (ranks > static_cast<double>(hosts.size()))
    refuse("{} has {} endpoints, too few for {} ranks", name, hosts.size(), number_text(ranks));
  if (placement == RankPlacement::random)
    kernels::shuffle_front(hosts, static_cast<std::size_t>(ranks), random, kernels::Purpose::placement);
  hosts.resize(static_cast<std::size_t>(ranks));

  for (const graphs::Link& cable : cables.links) ++offsets[cable.a + 1], ++offsets[cable.b + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<std::uint32_t> next = offsets;
  for (std::uint32_t link = 0; link < exits.size(); ++link) {
    const graphs::Link& cable = cables.links[link / 2];
    const auto [tail, head] = link % 2 == 0 ? std::pair(cable.a, cable.b) : std::pair(cable.b, cable.a);
    exits[next[tail]++] = {head, graph.collapsed.vertex_of[head], link};
  }
}

std::uint32_t Router::hops(Vertex vertex, Vertex collapsed) const {
  const std::uint32_t count = search_.hops[collapsed];
  return count == 0 && vertex != destination_ ? 2 : count;
}

const std::vector<const Fabric::Exit*>& Router::next_hops(Vertex vertex) {
  const std::uint32_t nearer = hops(vertex, fabric_.network.collapsed.vertex_of[vertex]) - 1;
  next_.clear();
  for (std::uint32_t i = fabric_.offsets[vertex]; i < fabric_.offsets[vertex + 1]; ++i) {
    const Fabric::Exit& exit = fabric_.exits[i];
    if (hops(exit.head, exit.collapsed_head) == nearer) next_.push_back(&exit);
  }
  return next_;
}

void Router::hold(Vertex vertex, double amount) {
  if (vertex == destination_ || amount == 0) return;
  const std::uint32_t level = hops(vertex, fabric_.network.collapsed.vertex_of[vertex]);
  if (holders_.size() <= level) holders_.resize(level + 1);
  if (held_[vertex] == 0) holders_[level].push_back(vertex);
  held_[vertex] += amount;
}

void Router::spray() {
  for (std::size_t level = holders_.size(); level-- > 1; holders_[level].clear()) {
    for (const Vertex vertex : holders_[level]) {
      const auto& exits = next_hops(vertex);
      const double share = std::exchange(held_[vertex], 0) / static_cast<double>(exits.size());
      for (const Fabric::Exit* exit : exits) {
        route_.push_back({exit->link, share});
        hold(exit->head, share);
      }
    }
  }
}

const Route& Router::route(std::span<const Flow> flows) {
  const auto& [graph, vertex_of] = fabric_.network.collapsed;
  route_.clear();
  if (flows.empty()) return route_;
  destination_ = fabric_.hosts[flows.front().destination];
  if (search_.order.empty() || search_.order.front() != vertex_of[destination_])
    search_.restart(graph, vertex_of[destination_]);
  for (const Flow& flow : flows) {
    Vertex vertex = fabric_.hosts[flow.source];
    if (search_.hops[vertex_of[vertex]] == graphs::Search::unreached) {
      refuse("{}: the endpoint {} cannot reach {}, so a flow between them never ends", fabric_.name,
             fabric_.network.cables.name(vertex), fabric_.network.cables.name(destination_));
    }
    if (fabric_.routing == Routing::spray) hold(vertex, 1);
    kernels::Words words{};
    for (std::uint32_t hop = 0; fabric_.routing == Routing::ecmp && vertex != destination_; ++hop) {
      if (hop % 4 == 0) words = draw(fabric_.stream, kernels::Purpose::hashing, flow.number, hop / 4);
      const auto& exits = next_hops(vertex);
      const Fabric::Exit* exit = exits[words.at(hop) * exits.size() >> 32];
      route_.push_back({exit->link, 1});
      vertex = exit->head;
    }
  }
  if (fabric_.routing == Routing::spray) spray();
  return route_;
}

}  // namespace tailbound::traffic
