#include "graphs/cuts/bisection.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>

#include "graphs/cuts/plain_cuts.hpp"

namespace tailbound::graphs {
namespace {

/// As many as take about a second, by the graph's size alone.
int metis_attempts(const WeightedGraph& whole) {
  return static_cast<int>(std::clamp(6e5 / (whole.arcs() + whole.vertices()), 1.0, 16.0));
}

/// The endpoints with the least capacity, cut off from everything else: the best cut of a non-blocking fabric.
Sides weakest_half(const WeightedGraph& whole) {
  std::vector<std::pair<double, Vertex>> endpoints;
  for (const Vertex vertex : whole.sources()) endpoints.emplace_back(whole.capacity_around(vertex), vertex);
  std::ranges::sort(endpoints);
  Sides sides(whole.vertices());
  for (std::size_t i = 0; i < endpoints.size() / 2; ++i) sides[endpoints[i].second] = 1;
  return sides;
}

/// The first half of the endpoints, which families number neighbours first, and the switches that are nearer to them.
Sides first_half(const WeightedGraph& whole) {
  constexpr std::uint8_t undecided = 2;
  Sides sides(whole.vertices(), undecided);
  std::vector<Vertex> queue = whole.sources();
  for (std::size_t i = 0; i < queue.size(); ++i) sides[queue[i]] = static_cast<std::uint8_t>(i < queue.size() / 2);
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (std::uint32_t arc = whole.offsets[queue[i]]; arc < whole.offsets[queue[i] + 1]; ++arc) {
      if (sides[whole.heads[arc]] != undecided) continue;
      sides[whole.heads[arc]] = sides[queue[i]];
      queue.push_back(whole.heads[arc]);
    }
  }
  std::ranges::replace(sides, undecided, 0);
  return sides;
}

}  // namespace

double enumerate_cuts(const WeightedGraph& whole, BestCut& best) {
  const std::int64_t endpoints = whole.endpoints();
  Sides sides(whole.vertices());
  Sides narrowest = sides;
  Sides worst = sides;
  CutSize cut;
  double width = std::numeric_limits<double>::infinity();
  double bound = 0;
  // A Gray code moves one vertex a step. The last stays outside, as a cut and its complement are the same.
  for (std::uint32_t step = 1; step < 1U << (whole.vertices() - 1); ++step) {
    const auto vertex = static_cast<Vertex>(std::countr_zero(step));
    sides[vertex] ^= 1;
    cut.inside += (2 * sides[vertex] - 1) * static_cast<std::int64_t>(whole.weights[vertex]);
    for (std::uint32_t arc = whole.offsets[vertex]; arc < whole.offsets[vertex + 1]; ++arc) {
      cut.capacity += (2 * (sides[whole.heads[arc]] ^ sides[vertex]) - 1) * whole.capacities[arc];
    }
    if (step % 256 == 0) cut = recount(whole, sides);  // before rounding adds up
    if (std::abs(2 * cut.inside - endpoints) <= 1 && cut.capacity < width) width = cut.capacity, narrowest = sides;
    if (cut_bound(cut, endpoints) > bound) bound = cut_bound(cut, endpoints), worst = sides;
  }
  best.offer(narrowest);
  best.offer(worst);
  return recount(whole, narrowest).capacity;
}

Bisection bisect(const Network& network, const WeightedGraph& whole, BestCut& best) {
  if (whole.vertices() <= most_enumerated) return {enumerate_cuts(whole, best), true};
  if (const auto width = forest_width(whole)) return {*width, true};

  double width = std::numeric_limits<double>::infinity();
  const auto start_from = [&](Sides sides) {
    best.offer(sides);
    balance_and_refine(whole, sides);
    best.offer(sides);
    width = std::min(width, recount(whole, sides).capacity);
  };
  for (const Sides& sides : half_layers(network.cables)) start_from(sides);
  start_from(first_half(whole));
  if (whole.endpoints() < whole.vertices()) start_from(weakest_half(whole));
  for (int attempt = 0; attempt < metis_attempts(whole); ++attempt) {
    start_from(expand(network.collapsed, metis_cut(network.collapsed.graph, attempt)));
  }
  return {width, width == 0};
}

}  // namespace tailbound::graphs
