#include "host/traffic/equal_flows.hpp"

#include <algorithm>
#include <map>
#include <numeric>

#include "graphs/routing/even_split.hpp"
#include "support/numerics/exact_sums.hpp"

namespace tailbound::traffic {
namespace {

/// Its size, as a share of the pattern's.
double weight_of(const Flow& flow, const Pattern& pattern) {
  return flow.bytes == pattern.bytes ? 1 : flow.bytes / pattern.bytes;
}

/// By rank: the flows that it sends, or receives.
std::vector<double> flows_at(const Pattern& pattern, const Fabric& fabric, std::uint32_t Flow::*end) {
  if (pattern.exchanges) return exchange_peers(fabric, *pattern.exchanges);
  std::vector<double> counts(fabric.ranks());
  for (const Flow& flow : pattern.flows) counts[flow.*end] += weight_of(flow, pattern);
  return counts;
}

class FlowCounter {
 public:
  FlowCounter(const RoutingTables& tables, const Pattern& pattern)
      : tables_(tables),
        fabric_(tables.fabric),
        pattern_(pattern),
        sent_(flows_at(pattern, fabric_, &Flow::source)),
        received_(flows_at(pattern, fabric_, &Flow::destination)),
        router_(tables) {
    if (tables.fixed && pattern.exchanges && !fabric_.leaves_nodes_out) gather_by_leaf(*pattern.exchanges);
  }

  /// The flows into these ranks, and the legs out of them.
  [[nodiscard]] std::vector<double> count(std::span<const std::uint32_t> ranks) {
    counts_.assign(fabric_.exits.size(), 0);
    for (std::size_t first = 0, end = 0; first < ranks.size(); first = end) {
      check_cancelled();
      hosts_.clear();
      while (end < ranks.size() && (end == first || go_together(ranks[first], ranks[end])))
        hosts_.push_back(fabric_.hosts[ranks[end++]]);
      if (fabric_.routing == Routing::ecmp) {
        count_hashed(ranks[first]);
      } else {
        leaves_.empty() ? count_split(ranks[first]) : count_from_leaves(ranks[first]);
      }
    }
    return std::move(counts_);
  }

 private:
  /// Whether it has one cable to each neighbour, and those are all switches.
  [[nodiscard]] bool has_plain_links(Vertex host) const {
    const auto& [graph, vertex_of] = fabric_.network.collapsed;
    const auto exits = fabric_.exits_of(host);
    return exits.size() == graph.offsets[vertex_of[host] + 1] - graph.offsets[vertex_of[host]] &&
           std::ranges::all_of(
               exits, [&](const Fabric::Exit& exit) { return fabric_.network.cables.is_fabric_switch(exit.head); });
  }

  [[nodiscard]] bool go_together(std::uint32_t a, std::uint32_t b) const {
    const std::vector<Vertex>& vertex_of = fabric_.network.collapsed.vertex_of;
    if (fabric_.routing == Routing::ecmp || tables_.fixed || vertex_of[fabric_.hosts[a]] != vertex_of[fabric_.hosts[b]])
      return false;
    const bool alike = !tables_.way_points.empty()
                           ? sent_[a] == sent_[b] && received_[a] == received_[b]
                           : pattern_.exchanges && pattern_.exchanges->first(a) == pattern_.exchanges->first(b) &&
                                 !(fabric_.leaves_nodes_out && fabric_.carries(a, b));
    return alike && has_plain_links(fabric_.hosts[a]) && has_plain_links(fabric_.hosts[b]);
  }

  void add(const Route& route, double times = 1) {
    for (const auto& [link, share] : route) counts_[link] += share * times;
  }

  void count_hashed(std::uint32_t rank) {
    flows_.clear();
    pattern_.into(fabric_, rank, flows_);
    for (const Flow& flow : flows_) {
      for (std::uint32_t part = 0; part < fabric_.parts; ++part)
        add(router_.route(flow, part), weight_of(flow, pattern_) / fabric_.parts);
    }
  }

  /// For all of `hosts_`, of which that rank is the first.
  void count_split(std::uint32_t rank) {
    add(router_.leg_out(hosts_, sent_[rank]));
    if (!tables_.way_points.empty()) return add(router_.leg_from_way_points(hosts_, received_[rank]));
    flows_.clear();
    pattern_.into(fabric_, rank, flows_);
    if (pattern_.exchanges && hosts_.size() > 1 && !fabric_.leaves_nodes_out)
      flows_.push_back({.source = rank, .bytes = pattern_.bytes});
    sources_.clear();
    for (const Flow& flow : flows_) sources_.push_back({fabric_.hosts[flow.source], weight_of(flow, pattern_)});
    add(router_.leg_in(sources_, hosts_));
  }

  /// Under fixed routes: the switch where a rank's flows meet those of its neighbours, or its host if there is none.
  [[nodiscard]] Vertex leaf_of(std::uint32_t rank) const {
    const Fabric::Exit* uplink = tables_.fixed->uplink(fabric_.hosts[rank]);
    const bool has_leaf =
        uplink != nullptr && fabric_.network.cables.roles[uplink->head] == graphs::Role::network_switch;
    return has_leaf ? uplink->head : fabric_.hosts[rank];
  }

  void gather_by_leaf(const RankGroups& groups) {
    leaves_.resize(groups.ranks);
    std::map<std::pair<std::uint32_t, Vertex>, std::size_t> places;
    for (std::uint32_t rank = 0; rank < groups.ranks; ++rank) {
      std::vector<Router::Source>& leaves = leaves_[groups.first(rank)];
      const auto [known, is_new] = places.try_emplace({groups.first(rank), leaf_of(rank)}, leaves.size());
      if (is_new) leaves.push_back({leaf_of(rank), 0});
      ++leaves[known->second].flows;
    }
  }

  /// The all-to-all's flows into a rank from their leaves on, and its own as far as its leaf.
  void count_from_leaves(std::uint32_t rank) {
    const Vertex leaf = leaf_of(rank);
    if (leaf != hosts_.front()) counts_[tables_.fixed->uplink(hosts_.front())->link] += sent_[rank];
    sources_ = leaves_[pattern_.exchanges->first(rank)];
    --std::ranges::find(sources_, leaf, &Router::Source::host)->flows;
    add(router_.leg_in(sources_, hosts_));
  }

  const RoutingTables& tables_;
  const Fabric& fabric_;
  const Pattern& pattern_;
  std::vector<double> sent_, received_;
  Router router_;
  std::vector<Vertex> hosts_;
  std::vector<Router::Source> sources_;
  std::vector<std::vector<Router::Source>> leaves_;  // by the first rank of a group: its ranks on each leaf
  std::vector<Flow> flows_;
  std::vector<double> counts_;
};

}  // namespace

std::vector<std::uint32_t> in_routing_order(const Fabric& fabric) {
  std::vector<std::uint32_t> ranks(fabric.ranks());
  std::iota(ranks.begin(), ranks.end(), 0);
  if (fabric.has_fixed_routes()) return ranks;
  std::ranges::stable_sort(ranks, {},
                           [&](std::uint32_t rank) { return fabric.network.collapsed.vertex_of[fabric.hosts[rank]]; });
  return ranks;
}

std::vector<double> count_flows(const RoutingTables& tables, const Pattern& pattern, Context& context) {
  constexpr std::size_t most_chunks = 128;
  const std::vector<std::uint32_t> ranks = in_routing_order(tables.fabric);
  // A subnet is small enough for one thread, which always finds the same fault first.
  if (tables.fabric.routing == Routing::tables) return FlowCounter(tables, pattern).count(ranks);
  const std::size_t chunk_ranks = std::max<std::size_t>(kernels::groups_of(ranks.size(), most_chunks), 32);
  const auto start = [&](ExactSums& tally) {
    return [&, counter = std::make_shared<FlowCounter>(tables, pattern)](ChunkRange range) {
      const std::size_t first = range.first * chunk_ranks;
      tally.add(counter->count(std::span(ranks).subspan(first, std::min(chunk_ranks, ranks.size() - first))));
    };
  };
  return context.runtime()
      .run_on_host<ExactSums>(tables.fabric.name, kernels::groups_of(ranks.size(), chunk_ranks), start)
      .totals();
}

std::vector<double> count_symmetric_flows(const RoutingTables& tables) {
  const Fabric& fabric = tables.fabric;
  const std::vector<std::size_t> kinds = kinds_of_links(fabric.network.cables);
  std::vector<Router::Source> sources;
  for (const Vertex host : fabric.hosts) sources.push_back({host});
  // In long double, so that a million terms add up to the same digits as the flows one by one.
  std::vector<long double> carried(kinds.empty() ? 0 : std::ranges::max(kinds) + 1);
  std::vector<long double> links(carried.size());
  Router router(tables);
  for (const auto& [link, share] : router.leg_in(sources, {fabric.hosts.data(), 1})) carried[kinds[link / 2]] += share;
  for (const std::size_t kind : kinds) links[kind] += 2;
  std::vector<double> counts(fabric.exits.size());
  for (std::size_t link = 0; link < counts.size(); ++link)
    counts[link] = static_cast<double>(carried[kinds[link / 2]] * fabric.ranks() / links[kinds[link / 2]]);
  return counts;
}

}  // namespace tailbound::traffic
