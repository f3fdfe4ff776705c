#include "graphs/distances/hop_distances.hpp"

#include "graphs/distances/distances.hpp"

namespace tailbound::graphs {

Need need_of(const Network& network, const DistanceOptions& options) {
  const Formulas* formulas = network.definition().formulas();
  const bool formula_serves = formulas != nullptr && !options.force_sweep && (!options.histogram || formulas->pairs);
  return formula_serves ? Need::formulas_if_any : Need::graph;
}

MeasuredDistances measure_distances(const NetworkCase& network, const DistanceOptions& options,
                                    kernels::Engine& engine) {
  if (need_of(Network(network.definition), options) == Need::formulas_if_any) {
    const Formulas& formulas = *network.definition.formulas();
    MeasuredDistances measured{formulas.distances, DistanceMethod::formula};
    if (options.histogram) measured.distances.pairs = formulas.pairs();
    return measured;
  }
  const WeightedGraph& graph = network.built->collapsed.graph;
  if (!options.force_sweep && network.symmetry) return {symmetric_distances(graph), DistanceMethod::symmetry};
  return {sweep_distances(graph, engine, network.summary.name), DistanceMethod::sweep};
}

}  // namespace tailbound::graphs

namespace tailbound {

HopDistances hop_distances(const Network& network, Context& context, const DistanceOptions& options) {
  const auto call = context.engine().enter();
  const auto drawn = case_of(network, graphs::need_of(network, options), context.engine());
  const auto [distances, method] = measure_distances(*drawn, options, context.engine());
  const Integer& endpoints = drawn->summary.census.endpoints;
  const Integer pairs = endpoints * (endpoints - 1) - distances.unreachable_pairs;
  return {.network = drawn->summary,
          .method = method,
          .diameter = distances.diameter,
          .sum = distances.sum,
          .mean = pairs == 0 ? std::nullopt : std::optional(distances.sum.to_double() / pairs.to_double()),
          .unreachable_pairs = distances.unreachable_pairs,
          .pairs = options.histogram ? distances.pairs : std::vector<Integer>()};
}

}  // namespace tailbound
