#include <metis.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <mutex>
#include <numeric>

#include "graphs/cuts/bisection.hpp"
#include "support/base/format.hpp"

namespace tailbound::graphs {
namespace {

/// Whole numbers in about the capacities' proportions, whose sum fits METIS's 32 bits.
std::vector<idx_t> integer_capacities(const WeightedGraph& graph) {
  const auto [least, most] = std::ranges::minmax(graph.capacities);
  const double total = std::accumulate(graph.capacities.begin(), graph.capacities.end(), 0.0);
  const double scale = std::min((least == most ? 1 : 16) / least, 1e8 / total);
  std::vector<idx_t> integers(graph.arcs());
  std::ranges::transform(graph.capacities, integers.begin(), [&](double capacity) {
    return static_cast<idx_t>(std::max(std::round(capacity * scale), 1.0));
  });
  return integers;
}

}  // namespace

Sides metis_cut(const WeightedGraph& graph, int attempt) {
  if (graph.arcs() == 0) return Sides(graph.vertices());
  std::vector<idx_t> offsets(graph.offsets.begin(), graph.offsets.end());
  std::vector<idx_t> heads(graph.heads.begin(), graph.heads.end());
  std::vector<idx_t> weights(graph.weights.begin(), graph.weights.end());
  std::vector<idx_t> capacities = integer_capacities(graph);
  std::array<idx_t, METIS_NOPTIONS> options{};
  METIS_SetDefaultOptions(options.data());
  options[METIS_OPTION_SEED] = attempt + 1;
  // Thousandths of imbalance allowed. A looser cut often ends better once it is rebalanced, and is an uneven cut to
  // try.
  constexpr std::array imbalances{1, 30, 1, 10, 1, 100, 30, 400};
  options[METIS_OPTION_UFACTOR] = imbalances[attempt % imbalances.size()];
  options[METIS_OPTION_CTYPE] = attempt % 3 == 2 ? METIS_CTYPE_RM : METIS_CTYPE_SHEM;

  auto vertices = static_cast<idx_t>(graph.vertices());
  idx_t constraints = 1;
  idx_t parts = 2;
  idx_t cut = 0;
  std::vector<idx_t> sides(graph.vertices());
  static std::mutex uses_rand;
  const std::lock_guard lock(uses_rand);
  const int status =
      METIS_PartGraphRecursive(&vertices, &constraints, offsets.data(), heads.data(), weights.data(), nullptr,
                               capacities.data(), &parts, nullptr, nullptr, options.data(), &cut, sides.data());
  if (status != METIS_OK)
    throw RunError(text_of("METIS failed with the code {} on a graph of {} nodes", status, vertices));
  return {sides.begin(), sides.end()};
}

}  // namespace tailbound::graphs
