#include "graphs/routing/flow_problem.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numeric>
#include <queue>

#include "support/base/cancellation.hpp"
#include "tailbound/errors.hpp"

namespace tailbound::graphs {

FlowProblem::FlowProblem(const WeightedGraph& collapsed)
    : graph(collapsed), sources(collapsed.sources()), link_of(collapsed.arcs()) {
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      if (graph.heads[arc] < vertex) continue;
      link_of[arc] = link_of[graph.arc(graph.heads[arc], vertex)] = capacities.size();
      capacities.push_back(graph.capacities[arc]);
    }
  }
}

double bound_from_lengths(const FlowProblem& problem, const std::vector<double>& distance_sums,
                          const std::vector<double>& lengths) {
  return std::accumulate(distance_sums.begin(), distance_sums.end(), 0.0) /
         (2 * std::inner_product(lengths.begin(), lengths.end(), problem.capacities.begin(), 0.0));
}

double plain_distance_sum(const FlowProblem& problem, Vertex source, const std::vector<double>& lengths) {
  const WeightedGraph& graph = problem.graph;
  std::vector<double> distances(graph.vertices(), std::numeric_limits<double>::infinity());
  std::priority_queue<std::pair<double, Vertex>> nearest;
  nearest.emplace(distances[source] = 0, source);
  double sum = 0;
  double nearest_neighbour = std::numeric_limits<double>::infinity();
  while (!nearest.empty()) {
    const auto [negated, vertex] = nearest.top();
    nearest.pop();
    if (-negated > distances[vertex]) continue;
    sum += distances[vertex] * graph.weights[vertex];
    if (vertex != source) nearest_neighbour = std::min(nearest_neighbour, distances[vertex]);
    for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
      const double distance = distances[vertex] + lengths[problem.link_of[arc]];
      if (distance < distances[graph.heads[arc]])
        nearest.emplace(-(distances[graph.heads[arc]] = distance), graph.heads[arc]);
    }
  }
  return sum * graph.weights[source] + 2 * nearest_neighbour * problem.internal_messages(source);
}

std::vector<double> checked_loads(const FlowProblem& problem, const std::vector<SourceFlow>& flows) {
  const WeightedGraph& graph = problem.graph;
  const auto endpoints = static_cast<double>(graph.endpoints());
  std::vector<double> loads(problem.links());
  for (std::size_t i = 0; i < flows.size(); ++i) {
    check_cancelled();
    const Vertex source = problem.sources[i];
    const double senders = graph.weights[source];
    double undelivered = std::abs(std::accumulate(flows[i].bounced.begin(), flows[i].bounced.end(), 0.0) -
                                  problem.internal_messages(source));
    for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
      double arriving = 0;
      for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc) {
        const std::uint32_t link = problem.link_of[arc];
        arriving += graph.heads[arc] < vertex ? flows[i].net[link] : -flows[i].net[link];
        if (graph.heads[arc] < vertex) loads[link] += std::abs(flows[i].net[link]) / 2;
        if (vertex == source) loads[link] += std::abs(flows[i].bounced[arc - graph.offsets[source]]);
      }
      if (vertex != source) undelivered += std::abs(arriving - senders * graph.weights[vertex]);
    }
    if (!(undelivered <= 1e-9 * senders * endpoints))
      throw RunError("the solver's routing failed its check: it does not deliver every message");
  }
  for (std::size_t link = 0; link < loads.size(); ++link) loads[link] /= problem.capacities[link];
  return loads;
}

}  // namespace tailbound::graphs
