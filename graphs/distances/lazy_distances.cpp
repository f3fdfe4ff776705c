#include "graphs/distances/lazy_distances.hpp"

#include <algorithm>
#include <span>
#include <utility>

#include "support/base/cancellation.hpp"

namespace tailbound::graphs {
namespace {

std::span<const Vertex> neighbours_of(const WeightedGraph& graph, Vertex vertex) {
  return std::span(graph.heads).subspan(graph.offsets[vertex], graph.offsets[vertex + 1] - graph.offsets[vertex]);
}

}  // namespace

LazyDistances::Front LazyDistances::started_at(Vertex vertex, Front spare) const {
  spare.order.assign(1, vertex);
  return {.order = std::move(spare.order), .arcs = neighbours_of(graph_, vertex).size()};
}

template <class Enter>
void LazyDistances::grow(Front& front, const Enter& enter) {
  const std::size_t end = front.order.size();
  ++front.radius;
  front.arcs = 0;
  for (std::size_t i = std::exchange(front.last_level, end); i < end && front.order.size() < hops_.size(); ++i) {
    check_cancelled_at(i);
    if (i > 0 && !graph_.forwards(front.order[i])) continue;
    for (const Vertex next : neighbours_of(graph_, front.order[i])) {
      if (!enter(next)) continue;
      front.order.push_back(next);
      front.arcs += neighbours_of(graph_, next).size();
    }
  }
}

void LazyDistances::grow_ball() {
  grow(ball_, [this](Vertex vertex) {
    if (in_ball_[vertex] != 0) return false;
    in_ball_[vertex] = 1;
    hops_[vertex] = ball_.radius;
    return true;
  });
  source_arcs_ = 0;
}

void LazyDistances::aim_at(Vertex root) {
  if (!ball_.order.empty() && ball_.order.front() == root) return;
  for (const Vertex vertex : ball_.order) {
    hops_[vertex] = unknown;
    in_ball_[vertex] = 0;
  }
  for (const Vertex vertex : labelled_) hops_[vertex] = unknown;
  labelled_.clear();
  ball_ = started_at(root, std::move(ball_));
  hops_[root] = 0;
  in_ball_[root] = 1;
  grow_ball();
}

bool LazyDistances::fronts_meet() const {
  return std::ranges::any_of(std::span(source_.order).subspan(source_.last_level), [&](Vertex vertex) {
    return in_ball_[vertex] != 0 && (source_.radius == 0 || graph_.forwards(vertex));
  });
}

// Every shortest path crosses the source's last level on the rim of the ball. Going back from there, a vertex is on one
// if a neighbour in the next level is.
void LazyDistances::label_way(std::uint32_t distance) {
  for (std::size_t i = source_.last_level; i-- > 0;) {
    const Vertex vertex = source_.order[i];
    if (hops_[vertex] != unknown || (levels_[vertex] > 0 && !graph_.forwards(vertex))) continue;
    const std::uint32_t hops = distance - levels_[vertex];
    const auto is_nearer = [&](Vertex next) { return hops_[next] == hops - 1 && graph_.forwards(next); };
    if (std::ranges::none_of(neighbours_of(graph_, vertex), is_nearer)) continue;
    hops_[vertex] = hops;
    labelled_.push_back(vertex);
  }
}

std::uint32_t LazyDistances::search_from(Vertex source) {
  for (const Vertex vertex : source_.order) levels_[vertex] = unknown;
  source_ = started_at(source, std::move(source_));
  levels_[source] = 0;
  while (!fronts_meet()) {
    if (ball_.has_ended() || source_.has_ended()) return unknown;
    if (ball_.arcs <= source_arcs_ + source_.arcs) {
      grow_ball();
      continue;
    }
    source_arcs_ += 2 * source_.arcs;  // `label_way` passes them again
    grow(source_, [this](Vertex vertex) {
      if (levels_[vertex] != unknown) return false;
      levels_[vertex] = source_.radius;
      return true;
    });
  }
  label_way(source_.radius + ball_.radius);
  return hops_[source];
}

}  // namespace tailbound::graphs
