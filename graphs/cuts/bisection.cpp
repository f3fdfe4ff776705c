#include "graphs/cuts/bisection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "graphs/cuts/plain_cuts.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::graphs {
namespace {

/// As many as take about a second, by the graph's size alone.
int metis_attempts(const WeightedGraph& full) {
  return static_cast<int>(std::clamp(6e5 / (full.arcs() + full.vertices()), 1.0, 16.0));
}

/// The endpoints with the least capacity, cut off from everything else: the best cut of a non-blocking fabric.
Sides weakest_half(const WeightedGraph& full) {
  std::vector<std::pair<double, Vertex>> endpoints;
  for (const Vertex vertex : full.sources()) endpoints.emplace_back(full.capacity_around(vertex), vertex);
  std::ranges::sort(endpoints);
  Sides sides(full.vertices());
  for (std::size_t i = 0; i < endpoints.size() / 2; ++i) sides[endpoints[i].second] = 1;
  return sides;
}

/// The first half of the endpoints, which families number neighbours first, and the switches that are nearer to them.
Sides first_half(const WeightedGraph& full) {
  constexpr std::uint8_t undecided = 2;
  Sides sides(full.vertices(), undecided);
  std::vector<Vertex> queue = full.sources();
  for (std::size_t i = 0; i < queue.size(); ++i) sides[queue[i]] = static_cast<std::uint8_t>(i < queue.size() / 2);
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (std::uint32_t arc = full.offsets[queue[i]]; arc < full.offsets[queue[i] + 1]; ++arc) {
      if (sides[full.heads[arc]] != undecided) continue;
      sides[full.heads[arc]] = sides[queue[i]];
      queue.push_back(full.heads[arc]);
    }
  }
  std::ranges::replace(sides, undecided, 0);
  return sides;
}

}  // namespace

double enumerate_cuts(const WeightedGraph& full, BestCut& best) {
  const std::int64_t endpoints = full.endpoints();
  Sides sides(full.vertices());
  Sides narrowest = sides;
  Sides worst = sides;
  CutSize cut;
  double width = std::numeric_limits<double>::infinity();
  double bound = 0;
  // A Gray code moves one vertex per step. The last stays outside, as a cut and its complement are the same.
  for (std::uint32_t step = 1; step < 1U << (full.vertices() - 1); ++step) {
    const auto vertex = static_cast<Vertex>(std::countr_zero(step));
    sides[vertex] ^= 1;
    cut.inside += (2 * sides[vertex] - 1) * static_cast<std::int64_t>(full.weights[vertex]);
    for (std::uint32_t arc = full.offsets[vertex]; arc < full.offsets[vertex + 1]; ++arc) {
      cut.capacity += (2 * (sides[full.heads[arc]] ^ sides[vertex]) - 1) * full.capacities[arc];
    }
    if (step % 256 == 0) cut = recount(full, sides);  // before rounding adds up
    if (std::abs(2 * cut.inside - endpoints) <= 1 && cut.capacity < width) {
      width = cut.capacity;
      narrowest = sides;
    }
    if (cut_bound(cut, endpoints) > bound) {
      bound = cut_bound(cut, endpoints);
      worst = sides;
    }
  }
  best.offer(narrowest);
  best.offer(worst);
  return recount(full, narrowest).capacity;
}

Bisection bisect(const BuiltNetwork& network, const WeightedGraph& full, BestCut& best) {
  if (full.vertices() <= most_enumerated) return {enumerate_cuts(full, best), true};
  if (const auto width = forest_width(full)) return {*width, true};

  double width = std::numeric_limits<double>::infinity();
  const auto start_from = [&](Sides sides) {
    check_cancelled();
    best.offer(sides);
    balance_and_refine(full, sides);
    best.offer(sides);
    width = std::min(width, recount(full, sides).capacity);
  };
  for (const Sides& sides : half_layers(network.cables)) start_from(sides);
  start_from(first_half(full));
  if (full.endpoints() < full.vertices()) start_from(weakest_half(full));
  for (int attempt = 0; attempt < metis_attempts(full); ++attempt) {
    start_from(expand(network.collapsed, metis_cut(network.collapsed.graph, attempt)));
  }
  return {width, width == 0};
}

}  // namespace tailbound::graphs
