// The bisection width of a forest, by a knapsack over its subtrees.

#include <algorithm>
#include <array>
#include <limits>

#include "graphs/cuts/bisection.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::graphs {
namespace {

/// Entry k is the least capacity cut within a subtree that has k endpoints on its root's side.
using Costs = std::vector<double>;

constexpr double impossible = std::numeric_limits<double>::infinity();

/// Hangs `child` from `parent` by a link of that capacity.
void hang(Costs& parent, const Costs& child, double capacity) {
  Costs choice(child.size());
  for (std::size_t k = 0; k < child.size(); ++k) choice[k] = std::min(child[k], child[child.size() - 1 - k] + capacity);
  if (choice.size() > parent.size()) std::swap(choice, parent);
  Costs joined(parent.size() + choice.size() - 1, impossible);
  for (std::size_t i = 0; i < choice.size(); ++i) {
    const double cost = choice[i];
    for (std::size_t k = 0; k < parent.size(); ++k) joined[i + k] = std::min(joined[i + k], cost + parent[k]);
  }
  parent = std::move(joined);
}

}  // namespace

std::optional<double> forest_width(const WeightedGraph& full) {
  if (full.endpoints() > most_tree_endpoints || !is_forest(full)) return std::nullopt;
  const Search search = search_all(full);

  std::vector<Costs> costs;
  for (const std::uint32_t weight : full.weights) costs.push_back(weight == 0 ? Costs{0} : Costs{impossible, 0});
  Costs forest{0};
  for (auto vertex = search.order.rbegin(); vertex != search.order.rend(); ++vertex) {
    check_cancelled();
    const Costs own = std::move(costs[*vertex]);
    if (search.hops[*vertex] == 0) hang(forest, own, 0);
    for (std::uint32_t arc = full.offsets[*vertex]; arc < full.offsets[*vertex + 1]; ++arc) {
      if (search.hops[full.heads[arc]] < search.hops[*vertex]) hang(costs[full.heads[arc]], own, full.capacities[arc]);
    }
  }
  return forest[full.endpoints() / 2];
}

}  // namespace tailbound::graphs
