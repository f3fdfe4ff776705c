#include "graphs/routing/even_split.hpp"

#include <algorithm>
#include <map>

#include "support/numerics/exact_sums.hpp"

namespace tailbound::graphs {
namespace {

/// Routes everything that is bound for one vertex.
class Splitter {
 public:
  explicit Splitter(const WeightedGraph& graph) : graph_(graph), held_(graph.vertices()) {}

  void route(Vertex destination, std::vector<double>& messages, const kernels::Demands& demands = {}) {
    const double merged = demands.empty() ? graph_.weights[destination] : 0;
    search_.restart(graph_, destination);
    for (const Vertex vertex : search_.order) held_[vertex] = merged * graph_.weights[vertex];
    demands.into(destination, [&](Vertex vertex, std::uint64_t sent) { held_[vertex] += static_cast<double>(sent); });
    // Merged endpoints reach each other through a neighbour.
    if (merged > 1) pass_on(destination, merged * (merged - 1), 1, messages);
    for (std::size_t i = search_.order.size(); i-- > 1;) {
      const Vertex vertex = search_.order[i];
      if (held_[vertex] > 0) pass_on(vertex, held_[vertex], search_.hops[vertex] - 1, messages);
    }
  }

 private:
  /// To the neighbours that are `hops` from the destination.
  void pass_on(Vertex vertex, double amount, std::uint32_t hops, std::vector<double>& messages) {
    next_.resize(std::max<std::size_t>(next_.size(), graph_.offsets[vertex + 1] - graph_.offsets[vertex]));
    std::size_t count = 0;
    for (std::uint32_t arc = graph_.offsets[vertex]; arc < graph_.offsets[vertex + 1]; ++arc) {
      next_[count] = arc;
      count += search_.hops[graph_.heads[arc]] == hops ? 1 : 0;
    }
    if (!graph_.closed.empty() && hops > 0) {
      const auto is_closed = [&](std::uint32_t arc) { return !graph_.forwards(graph_.heads[arc]); };
      count = std::remove_if(next_.data(), next_.data() + count, is_closed) - next_.data();
    }
    double capacity = 0;
    for (std::size_t i = 0; i < count; ++i) capacity += graph_.capacities[next_[i]];
    for (std::size_t i = 0; i < count; ++i) {
      const double share = amount / capacity * graph_.capacities[next_[i]];
      messages[next_[i]] += share;
      held_[graph_.heads[next_[i]]] += share;
    }
  }

  const WeightedGraph& graph_;
  Search search_;
  std::vector<double> held_;
  std::vector<std::uint32_t> next_;
};

}  // namespace

std::vector<std::size_t> kinds_of_links(const Graph& graph) {
  std::map<std::string, std::size_t> stems;
  std::vector<std::size_t> stem_of;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    std::string stem = graph.label(vertex);
    std::erase_if(stem, [](char letter) { return letter >= '0' && letter <= '9'; });
    stem_of.push_back(stems.try_emplace(stem, stems.size()).first->second);
  }
  std::vector<std::size_t> kinds;
  for (const Link& link : graph.links) {
    const auto [low, high] = std::minmax(stem_of[link.a], stem_of[link.b]);
    kinds.push_back(graph.grid.empty() ? low * stems.size() + high : graph.grid_side(link));
  }
  return kinds;
}

double split_core_s(const WeightedGraph& collapsed) { return 2e-9 * collapsed.arcs() + 20e-9 * collapsed.vertices(); }

double even_split_core_s(const WeightedGraph& collapsed) {
  return static_cast<double>(collapsed.sources().size()) * split_core_s(collapsed);
}

std::vector<double> even_split_to(const WeightedGraph& collapsed, Vertex destination) {
  std::vector<double> messages(collapsed.arcs());
  Splitter(collapsed).route(destination, messages);
  return messages;
}

std::vector<double> symmetric_split(const BuiltNetwork& network) {
  const auto& [graph, vertex_of] = network.collapsed;
  const std::vector<std::size_t> kinds = kinds_of_links(network.cables);
  std::vector<std::size_t> kind_of(graph.arcs());
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Vertex a = vertex_of[network.cables.links[i].a];
    const Vertex b = vertex_of[network.cables.links[i].b];
    kind_of[graph.arc(a, b)] = kind_of[graph.arc(b, a)] = kinds[i];
  }
  const std::vector<Vertex> destinations = graph.sources();
  std::vector<double> messages = even_split_to(graph, destinations.front());
  // In long double, so that the roundings of a million terms stay below that of a bound.
  std::vector<long double> carried(std::ranges::max(kinds) + 1);
  std::vector<long double> capacities(carried.size());
  for (std::uint32_t arc = 0; arc < graph.arcs(); ++arc) {
    carried[kind_of[arc]] += messages[arc];
    capacities[kind_of[arc]] += graph.capacities[arc];
  }
  for (std::uint32_t arc = 0; arc < graph.arcs(); ++arc)
    messages[arc] = static_cast<double>(carried[kind_of[arc]] * destinations.size() / capacities[kind_of[arc]] *
                                        graph.capacities[arc]);
  return messages;
}

std::vector<double> even_split(const WeightedGraph& collapsed, Context& context) {
  return even_split(collapsed, collapsed.sources(), 32, context);
}

std::vector<double> even_split(const WeightedGraph& collapsed, const std::vector<Vertex>& destinations,
                               std::uint64_t chunk_destinations, Context& context, const kernels::Demands& demands) {
  const std::uint64_t chunks = kernels::groups_of<std::uint64_t>(destinations.size(), chunk_destinations);
  const auto start = [&](ExactSums& tally) {
    return [&, splitter = Splitter(collapsed)](ChunkRange range) mutable {
      std::vector<double> messages(collapsed.arcs());
      const std::size_t end = std::min(destinations.size(), (range.first + 1) * chunk_destinations);
      for (std::size_t i = range.first * chunk_destinations; i < end; ++i)
        splitter.route(destinations[i], messages, demands);
      tally.add(messages);
    };
  };
  return context.runtime().run_on_host<ExactSums>("routing", chunks, start, collapsed.checksum()).totals();
}

}  // namespace tailbound::graphs
