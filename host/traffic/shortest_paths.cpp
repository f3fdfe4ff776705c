#include "host/traffic/shortest_paths.hpp"

#include <algorithm>
#include <functional>
#include <utility>

#include "graphs/network_case.hpp"
#include "support/base/format.hpp"

namespace tailbound::traffic {

ShortestPaths::ShortestPaths(const Fabric& fabric)
    : fabric_(fabric),
      is_destination_(fabric.network.cables.vertices()),
      distances_(fabric.network.collapsed.graph),
      held_(is_destination_.size()) {}

void ShortestPaths::aim_at(std::span<const Vertex> destinations) {
  for (const Vertex vertex : destinations_) is_destination_[vertex] = 0;
  destinations_.assign(destinations.begin(), destinations.end());
  for (const Vertex vertex : destinations_) is_destination_[vertex] = 1;
  distances_.aim_at(fabric_.network.collapsed.vertex_of[destinations.front()]);
}

std::uint32_t ShortestPaths::hops(Vertex vertex, Vertex collapsed) const {
  const std::uint32_t count = distances_.known(collapsed);
  return count == 0 && !is_destination(vertex) ? 2 : count;
}

std::uint32_t ShortestPaths::hops_from(Vertex vertex) {
  const graphs::Graph& cables = fabric_.network.cables;
  if (!reaches(vertex)) {
    refuse("{}: the {} {} cannot reach {}, so a flow between them never ends{}", fabric_.name,
           cables.roles[vertex] == graphs::Role::endpoint ? "endpoint" : "way-point", cables.described(vertex),
           cables.name(destinations_.front()), graphs::forwarding_remark(fabric_.network.collapsed.graph));
  }
  return hops(vertex, fabric_.network.collapsed.vertex_of[vertex]);
}

// A host has far fewer links than its switch.
void ShortestPaths::find_last_hops(Vertex vertex) {
  const auto exits = fabric_.exits_of(vertex);
  for (const Fabric::Exit& back : fabric_.exits_of(destinations_.front())) {
    if (back.head == vertex) next_.push_back(&*std::ranges::lower_bound(exits, back.link ^ 1, {}, &Fabric::Exit::link));
  }
}

const std::vector<const Fabric::Exit*>& ShortestPaths::next_hops(Vertex vertex, SideOrder order) {
  const graphs::WeightedGraph& graph = fabric_.network.collapsed.graph;
  const std::uint32_t nearer = hops_from(vertex) - 1;
  next_.clear();
  if (nearer == 0 && destinations_.size() == 1) {
    find_last_hops(vertex);
  } else {
    for (const Fabric::Exit& exit : fabric_.exits_of(vertex)) {
      if (hops(exit.head, exit.collapsed_head) == nearer && (nearer == 0 || graph.forwards(exit.collapsed_head)))
        next_.push_back(&exit);
    }
  }
  if (nearer == 1 && fabric_.nvlink.gpus > 1) {  // two GPUs of a node take NVLink, even if they share a leaf
    const auto is_nvlink = [&](const Fabric::Exit* exit) -> bool { return fabric_.nvlink.is_nvswitch[exit->head]; };
    if (std::ranges::any_of(next_, is_nvlink)) std::erase_if(next_, std::not_fn(is_nvlink));
  }
  if (!fabric_.grid_sides.empty()) {
    const auto side_of = [&](const Fabric::Exit* exit) { return fabric_.grid_sides[exit->link / 2]; };
    const std::uint8_t first = side_of(order == SideOrder::forwards ? std::ranges::min(next_, {}, side_of)
                                                                    : std::ranges::max(next_, {}, side_of));
    std::erase_if(next_, [&](const Fabric::Exit* exit) { return side_of(exit) != first; });
  }
  return next_;
}

void ShortestPaths::hash(Vertex source, std::uint32_t number, std::uint32_t part, Route& route) {
  kernels::Words words{};
  for (std::uint32_t hop = 0; !is_destination(source); ++hop) {
    const std::uint32_t word = fabric_.same_hash ? 0 : hop;
    if (word % 4 == 0) words = draw(fabric_.stream, kernels::Purpose::hashing, number, word / 4 + (part << 14));
    const auto& exits = next_hops(source);
    const Fabric::Exit* exit = exits[words.at(word) * exits.size() >> 32];
    route.push_back({exit->link, 1});
    source = exit->head;
  }
}

void ShortestPaths::hold(Vertex vertex, double amount) {
  if (is_destination(vertex) || amount == 0) return;
  if (held_[vertex] == 0) {
    const std::uint32_t level = hops_from(vertex);
    if (holders_.size() <= level) holders_.resize(level + 1);
    holders_[level].push_back(vertex);
  }
  held_[vertex] += amount;
}

void ShortestPaths::send_to_others(Vertex destination, double amount, Route& route) {
  const auto exits = fabric_.exits_of(destination);
  for (const Fabric::Exit& exit : exits) {
    route.push_back({exit.link, amount / static_cast<double>(exits.size())});
    hold(exit.head, route.back().share);
  }
}

void ShortestPaths::spread(Route& route, SideOrder order) {
  for (std::size_t level = holders_.size(); level-- > 1; holders_[level].clear()) {
    for (const Vertex vertex : holders_[level]) {
      const auto& exits = next_hops(vertex, order);
      const double share = std::exchange(held_[vertex], 0) / static_cast<double>(exits.size());
      for (const Fabric::Exit* exit : exits) {
        route.push_back({exit->link, share});
        hold(exit->head, share);
      }
    }
  }
}

}  // namespace tailbound::traffic
