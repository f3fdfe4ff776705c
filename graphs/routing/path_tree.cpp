#include "graphs/routing/path_tree.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace tailbound::graphs {
namespace {

constexpr double far = std::numeric_limits<double>::infinity();
constexpr std::uint32_t heap_arity = 4;

}  // namespace

PathTree::PathTree(const FlowProblem& problem)
    : problem_(problem),
      places_(problem.graph.vertices()),
      heap_(problem.graph.vertices() + heap_arity, {far, 0}),
      parents_(problem.graph.vertices()) {}

void PathTree::push_up(std::uint32_t place, Entry entry) {
  for (; place > 0 && entry.distance < heap_[(place - 1) / heap_arity].distance; place = (place - 1) / heap_arity) {
    heap_[place] = heap_[(place - 1) / heap_arity];
    places_[heap_[place].vertex] = place;
  }
  heap_[place] = entry;
  places_[entry.vertex] = place;
}

Vertex PathTree::pop() {
  const Vertex nearest = heap_[0].vertex;
  const Entry last = heap_[--heap_size_];
  heap_[heap_size_].distance = far;
  // The hole sinks to a leaf, choosing without branches, and the last entry rises from there.
  std::uint32_t place = 0;
  for (std::uint32_t first = 1; first < heap_size_; first = heap_arity * place + 1) {
    const std::uint32_t left = first + static_cast<std::uint32_t>(heap_[first + 1].distance < heap_[first].distance);
    const std::uint32_t right =
        first + 2 + static_cast<std::uint32_t>(heap_[first + 3].distance < heap_[first + 2].distance);
    const std::uint32_t child =
        left ^ ((left ^ right) & -static_cast<std::uint32_t>(heap_[right].distance < heap_[left].distance));
    heap_[place] = heap_[child];
    places_[heap_[place].vertex] = place;
    place = child;
  }
  if (heap_size_ > 0) push_up(place, last);
  return nearest;
}

double PathTree::grow(Vertex source, const std::vector<double>& arc_lengths) {
  const WeightedGraph& graph = problem_.graph;
  distances_.assign(graph.vertices(), far);
  order_.clear();
  push_up(heap_size_++, {distances_[source] = 0, source});
  double sum = 0;
  while (heap_size_ > 0) {
    const Vertex vertex = pop();
    const double base = distances_[vertex];
    order_.push_back(vertex);
    sum += base * graph.weights[vertex];
    for (std::uint32_t arc = graph.offsets[vertex], end = graph.offsets[vertex + 1]; arc < end; ++arc) {
      const Vertex head = graph.heads[arc];
      const double distance = base + arc_lengths[arc];
      if (distance >= distances_[head]) continue;
      push_up(distances_[head] == far ? heap_size_++ : places_[head], {distance, head});
      distances_[head] = distance;
      parents_[head] = {vertex, arc};
    }
  }
  return sum * graph.weights[source] + 2 * distances_[order_[1]] * problem_.internal_messages(source);
}

void PathTree::route(SourceFlow& flow) {
  const WeightedGraph& graph = problem_.graph;
  const Vertex source = order_[0];
  flow.net.assign(problem_.links(), 0);
  carried_.assign(graph.weights.begin(), graph.weights.end());
  for (std::size_t i = order_.size(); i-- > 1;) {
    const auto [parent, arc] = parents_[order_[i]];
    carried_[parent] += carried_[order_[i]];
    flow.net[problem_.link_of[arc]] =
        std::copysign(carried_[order_[i]] * graph.weights[source], static_cast<double>(order_[i]) - parent);
  }
  flow.bounced.assign(graph.offsets[source + 1] - graph.offsets[source], 0);
  flow.bounced[parents_[order_[1]].second - graph.offsets[source]] = problem_.internal_messages(source);
}

}  // namespace tailbound::graphs
