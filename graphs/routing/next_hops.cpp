#include "graphs/routing/next_hops.hpp"

#include <algorithm>
#include <numeric>
#include <span>

#include "graphs/routing/even_split.hpp"
#include "graphs/routing/flow_problem.hpp"

namespace tailbound::graphs {
namespace {

/// By arc of the whole graph: the messages to one endpoint, which has an even share of those to its vertex.
std::vector<double> messages_to(const FlowProblem& problem, Vertex destination,
                                const std::vector<std::vector<double>>& loads) {
  const WeightedGraph& graph = problem.collapsed;
  const auto own =
      std::ranges::lower_bound(problem.destinations, problem.vertex_of[destination], {}, &kernels::Destination::vertex);
  const std::vector<double>& load = loads[own - problem.destinations.begin()];
  std::vector<double> messages(graph.arcs());
  for (std::size_t arc = 0; arc < load.size(); ++arc)
    messages[problem.collapsed_arc[arc]] = load[arc] / problem.load_per_message[arc] / own->weight;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (!problem.is_folded(vertex)) continue;
    const std::uint32_t arc = graph.offsets[vertex];
    if (vertex != destination) messages[arc] = graph.weights[vertex];
    if (vertex == destination)
      messages[graph.arc(graph.heads[arc], vertex)] = static_cast<double>(problem.endpoints - 1);
  }
  return messages;
}

/// A depth-first search. Where it meets its own path it empties that cycle's lightest arc, and goes back to its start.
void cancel_cycles(const WeightedGraph& graph, std::vector<double>& messages) {
  std::vector<std::uint32_t> next(graph.offsets.begin(), graph.offsets.end() - 1);
  const auto is_finished = [&](Vertex vertex) { return next[vertex] == graph.offsets[vertex + 1]; };
  std::vector<bool> on_path(graph.vertices());
  std::vector<Vertex> path;
  const auto step_back = [&] {
    on_path[path.back()] = false;
    path.pop_back();
  };
  for (Vertex root = 0; root < graph.vertices(); ++root) {
    for (path = {root}, on_path[root] = true; !path.empty();) {
      const Vertex vertex = path.back();
      if (is_finished(vertex)) {
        step_back();
      } else if (const Vertex head = graph.heads[next[vertex]]; messages[next[vertex]] == 0 || is_finished(head)) {
        ++next[vertex];
      } else if (!on_path[head]) {
        path.push_back(head);
        on_path[head] = true;
      } else {
        const std::span cycle(std::ranges::find(path, head), path.end());
        const double least =
            messages[next[std::ranges::min(cycle, {}, [&](Vertex one) { return messages[next[one]]; })]];
        for (const Vertex member : cycle) messages[next[member]] -= least;
        while (path.back() != head) step_back();
      }
    }
  }
}

}  // namespace

ListedRouting list_routing(const BuiltNetwork& network, const std::vector<std::vector<double>>& destination_loads) {
  // Less than this is what rounding leaves of a cycle.
  constexpr double least_messages = 1e-12;
  const WeightedGraph& graph = network.collapsed.graph;
  const FlowProblem problem(graph, Directions::apart);
  ListedRouting routing{.load = std::vector<double>(graph.arcs())};
  for (const Vertex destination : graph.sources()) {
    check_cancelled();
    std::vector<double> messages = destination_loads.empty() ? even_split_to(graph, destination)
                                                             : messages_to(problem, destination, destination_loads);
    cancel_cycles(graph, messages);
    for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
      const double held =
          std::accumulate(messages.begin() + graph.offsets[vertex], messages.begin() + graph.offsets[vertex + 1], 0.0);
      for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
        routing.load[arc] += messages[arc] / graph.capacities[arc];
        if (messages[arc] <= least_messages * std::min(held, 1.0)) continue;
        routing.hops.push_back({.destination = network.cables.name(destination),
                                .node = network.cables.name(vertex),
                                .next = network.cables.name(graph.heads[arc]),
                                .share = messages[arc] / held});
      }
    }
  }
  return routing;
}

}  // namespace tailbound::graphs
