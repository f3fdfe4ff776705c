// Fiduccia and Mattheyses' refinement (DAC 1982), held to an exact balance: a pass moves each vertex at most once, the
// best first and endpoints only off the heavier side, and then goes back to the smallest balanced cut that it saw.

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <queue>

#include "graphs/cuts/bisection.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::graphs {
namespace {

constexpr int most_refinements = 8;
/// Moves without a better cut that end a pass.
constexpr std::size_t patience = 400;

class Pass {
 public:
  Pass(const WeightedGraph& graph, Sides& sides)
      : graph_(graph), sides_(sides), gains_(graph.vertices()), stamps_(graph.vertices()) {
    std::array<std::vector<Move>, 3> moves;
    for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
      check_cancelled_at(vertex);
      for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1]; ++arc)
        gains_[vertex] += gain_over(vertex, arc);
      excess_ += (2 * sides[vertex] - 1) * static_cast<std::int64_t>(graph.weights[vertex]);
      moves[queue_of(vertex)].push_back({gains_[vertex], stamps_[vertex] = ++clock_, vertex});
    }
    for (std::size_t i = 0; i < moves.size(); ++i) queues_[i] = Queue({}, std::move(moves[i]));
  }

  /// Whether it changed the cut.
  bool run() {
    std::vector<Vertex> moved;
    std::size_t kept = 0;
    double gained = 0;
    double best = balanced() ? 0 : -std::numeric_limits<double>::infinity();
    for (Vertex vertex = choose(); vertex != no_vertex && (std::isinf(best) || moved.size() < kept + patience);
         vertex = choose()) {
      gained += gains_[vertex];
      move(vertex);
      check_cancelled_at(moved.size());
      moved.push_back(vertex);
      if (balanced() && gained > best + 1e-9 * std::abs(gains_[vertex])) {
        best = gained;
        kept = moved.size();
      }
    }
    for (std::size_t i = kept; i < moved.size(); ++i) sides_[moved[i]] ^= 1;
    return kept > 0;
  }

 private:
  /// Of equal gains the latest changed goes first, which moves clusters together.
  struct Move {
    double gain;
    std::uint64_t stamp;
    Vertex vertex;
    bool operator<(const Move& other) const { return gain != other.gain ? gain < other.gain : stamp < other.stamp; }
  };
  using Queue = std::priority_queue<Move>;
  static constexpr std::size_t switches = 2;
  static constexpr std::uint64_t locked = 0;

  [[nodiscard]] bool balanced() const { return std::abs(excess_) <= 1; }
  [[nodiscard]] std::size_t queue_of(Vertex vertex) const {
    return graph_.weights[vertex] == 0 ? switches : sides_[vertex];
  }
  [[nodiscard]] double gain_over(Vertex vertex, std::uint32_t arc) const {
    return sides_[graph_.heads[arc]] == sides_[vertex] ? -graph_.capacities[arc] : graph_.capacities[arc];
  }

  Vertex choose() {
    const Move* best = nullptr;
    for (std::size_t i = 0; i < queues_.size(); ++i) {
      Queue& queue = queues_[i];
      while (!queue.empty() && queue.top().stamp != stamps_[queue.top().vertex]) queue.pop();
      const bool allowed = i == switches || balanced() || (excess_ > 0) == (i == 1);
      if (allowed && !queue.empty() && (best == nullptr || *best < queue.top())) best = &queue.top();
    }
    return best == nullptr ? no_vertex : best->vertex;
  }

  void move(Vertex vertex) {
    stamps_[vertex] = locked;
    sides_[vertex] ^= 1;
    excess_ += (4 * sides_[vertex] - 2) * static_cast<std::int64_t>(graph_.weights[vertex]);
    for (std::uint32_t arc = graph_.offsets[vertex]; arc < graph_.offsets[vertex + 1]; ++arc) {
      const Vertex head = graph_.heads[arc];
      if (stamps_[head] == locked) continue;
      gains_[head] += 2 * gain_over(vertex, arc);
      queues_[queue_of(head)].push({gains_[head], stamps_[head] = ++clock_, head});
    }
  }

  const WeightedGraph& graph_;
  Sides& sides_;
  std::vector<double> gains_;
  std::vector<std::uint64_t> stamps_;
  std::array<Queue, 3> queues_;  // endpoints outside, endpoints inside, and switches
  std::int64_t excess_ = 0;      // endpoints inside, less those outside
  std::uint64_t clock_ = 0;
};

}  // namespace

void balance_and_refine(const WeightedGraph& full, Sides& sides) {
  for (int pass = 0; pass < most_refinements; ++pass) {
    if (!Pass(full, sides).run()) break;
  }
}

}  // namespace tailbound::graphs
