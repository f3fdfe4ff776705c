#include "graphs/bounds/bounds.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "graphs/cuts/bisection.hpp"
#include "graphs/cuts/plain_cuts.hpp"
#include "graphs/routing/even_split.hpp"

namespace tailbound::graphs {
namespace {

/// Figures closer than this differ by rounding alone.
constexpr double rounding = 1e-12;

double crossing_pairs(const Integer& endpoints) { return ((endpoints / 2) * (endpoints - endpoints / 2)).to_double(); }

/// Any bisection of a connected network has a link, and carries half of all pairs within the time that a routing takes.
double proved_width(const WeightedGraph& full, std::optional<double> achievable) {
  const double least = std::ranges::min(full.capacities);
  if (!achievable) return least;
  const double width = crossing_pairs(full.endpoints()) / *achievable;
  const bool integral =
      std::ranges::all_of(full.capacities, [](double capacity) { return capacity == std::floor(capacity); });
  return std::max(least, integral ? std::ceil(width * (1 - rounding)) : width);
}

}  // namespace

Searched search_network(const BuiltNetwork& network, const std::optional<Symmetry>& symmetry, bool must_route,
                        kernels::Engine& engine) {
  const WeightedGraph full = to_csr(network.cables);
  const WeightedGraph& collapsed = network.collapsed.graph;
  if (full.endpoints() == 1) return {{.achievable = 0}, Sides(full.vertices()), std::vector<double>(collapsed.arcs())};

  BestCut best(full);
  offer_plain_cuts(network, full, best);
  const Bisection bisection =
      symmetry && symmetry->width ? Bisection{*symmetry->width, true} : bisect(network, full, best);
  Searched found{.cuts = {.bisection_hi = {bisection.capacity}, .cut_bound = best.bound(), .cut = best.words()},
                 .cut = best.sides()};
  const bool connected = std::isfinite(best.bound());

  if (must_route || (connected && splits_at_once(collapsed))) {
    found.load = even_split(collapsed, engine);
    for (std::uint32_t arc = 0; arc < collapsed.arcs(); ++arc) found.load[arc] /= collapsed.capacities[arc];
    if (connected) found.cuts.achievable = std::ranges::max(found.load);
  }
  // In a tree there is one routing, and its busiest link is the best cut.
  if (!connected || is_forest(full)) found.cuts.achievable = best.bound();
  if (symmetry && symmetry->achievable) found.cuts.achievable = symmetry->achievable;
  if (connected)
    found.cuts.bisection_lo.value = std::min(bisection.capacity, proved_width(full, found.cuts.achievable));
  if (bisection.proved) found.cuts.bisection_lo.value = bisection.capacity;
  return found;
}

void tighten(Searched& searched, const BuiltNetwork& network, Bracket bracket) {
  CutFacts& cuts = searched.cuts;
  cuts.flow_bound = bracket.bound;
  if (bracket.load.empty() || (cuts.achievable && *cuts.achievable <= std::ranges::max(bracket.load))) return;
  cuts.achievable = std::ranges::max(bracket.load);
  searched.load = std::move(bracket.load);
  cuts.bisection_lo.value = std::clamp(proved_width(to_csr(network.cables), cuts.achievable), cuts.bisection_lo.value,
                                       cuts.bisection_hi.value);
}

Bounds all_to_all_bounds(const Census& census, const Distances& distances, double total_capacity,
                         const CutFacts& cuts) {
  if (census.endpoints == 1) return {.achievable = 0, .gap = 0};
  if (distances.unreachable_pairs > 0) {
    constexpr double never = std::numeric_limits<double>::infinity();
    return {never, never, never, never, "cut", cuts.cut, never};
  }
  Bounds bounds{.network = distances.sum.to_double() / (2 * total_capacity),
                .bisection = crossing_pairs(census.endpoints) / cuts.bisection_hi.value};
  bounds.cut = std::max(cuts.cut_bound, bounds.bisection);
  bounds.lower = std::max({bounds.network, bounds.cut, cuts.flow_bound.value_or(0)});
  if (cuts.achievable) {
    bounds.achievable =
        std::abs(*cuts.achievable - bounds.lower) <= rounding * bounds.lower ? bounds.lower : *cuts.achievable;
    bounds.gap = *bounds.achievable / bounds.lower - 1;
  }
  const auto binds = [&](double bound) { return bound >= bounds.lower * (1 - rounding); };
  bounds.binding = binds(bounds.bisection) ? "bisection" : "cut";
  bounds.limit = binds(cuts.cut_bound) ? cuts.cut : "the narrowest cut that halves the endpoints";
  if (!binds(bounds.cut)) {
    bounds.binding = "flow";
    bounds.limit = "many busy links together, and no one cut";
  }
  if (binds(bounds.network)) {
    bounds.binding = "network";
    bounds.limit = "the capacity of all the links together";
  }
  return bounds;
}

}  // namespace tailbound::graphs
