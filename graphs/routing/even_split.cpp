#include "graphs/routing/even_split.hpp"

#include <algorithm>
#include <span>

#include "support/numerics/exact_sums.hpp"

namespace tailbound::graphs {
namespace {

constexpr std::uint64_t chunk_destinations = 32;

/// Routes everything that is bound for one vertex.
class Splitter {
 public:
  explicit Splitter(const WeightedGraph& graph) : graph_(graph), held_(graph.vertices()) {}

  void route(Vertex destination, std::vector<double>& messages) {
    const double merged = graph_.weights[destination];
    search_.restart(graph_, destination);
    for (const Vertex vertex : search_.order) held_[vertex] = merged * graph_.weights[vertex];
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

SourceFlow even_flow(const FlowProblem& problem, Vertex source) {
  const WeightedGraph& graph = problem.graph;
  std::vector<double> inward(graph.arcs());
  Splitter(graph).route(source, inward);
  const auto own = std::span(inward).subspan(graph.offsets[source], graph.offsets[source + 1] - graph.offsets[source]);
  SourceFlow flow{std::vector<double>(problem.links()), {own.begin(), own.end()}};
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    // What bounces between merged endpoints cancels here.
    for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      flow.net[problem.link_of[arc]] += graph.heads[arc] < vertex ? inward[arc] : -inward[arc];
    }
  }
  return flow;
}

bool splits_at_once(const WeightedGraph& collapsed) {
  const auto sources = static_cast<double>(collapsed.sources().size());
  return sources <= 2500 && sources * collapsed.arcs() <= 5e8;
}

std::vector<double> even_split(const WeightedGraph& collapsed, kernels::Engine& engine) {
  const std::vector<Vertex> destinations = collapsed.sources();
  const std::uint64_t chunks = kernels::groups_of<std::uint64_t>(destinations.size(), chunk_destinations);
  const auto sums = engine.run_on_host<ExactSums>("routing", chunks, [&](ExactSums& tally) {
    return [&, splitter = Splitter(collapsed)](ChunkRange range) mutable {
      std::vector<double> messages(collapsed.arcs());
      const std::size_t end = std::min(destinations.size(), (range.first + 1) * chunk_destinations);
      for (std::size_t i = range.first * chunk_destinations; i < end; ++i) splitter.route(destinations[i], messages);
      tally.add(messages);
    };
  });
  return sums.totals();
}

}  // namespace tailbound::graphs
