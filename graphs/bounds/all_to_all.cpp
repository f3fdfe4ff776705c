#include "graphs/bounds/all_to_all.hpp"

#include <cmath>

#include "graphs/bounds/listings.hpp"
#include "graphs/bounds/routing_search.hpp"
#include "graphs/distances/hop_distances.hpp"
#include "graphs/layout.hpp"
#include "graphs/segments/lattice_routing.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::graphs {
namespace {

bool lists_anything(const AllToAllOptions& options) {
  return options.list_cut || options.list_cables || options.list_lengths || options.list_routing || options.draw;
}

/// The bounds of one network, from the cheapest to the dearest.
class Analysis {
 public:
  Analysis(const NetworkCase& network, const AllToAllOptions& options, Context& context)
      : case_(network),
        options_(options),
        context_(context),
        formulas_(network.definition.formulas()),
        measured_(measure_distances(network, {.force_sweep = options.force_sweep}, context)),
        routing_(network, options, measured_.distances, found_, context) {
    const bool searches = !network.unbuilt_cuts && (formulas_ == nullptr || lists_anything(options));
    if (searches) found_ = search_network(built(), network.symmetry, measured_.distances, context);
    if (formulas_ != nullptr) found_.cuts = formulas_->cuts;
    if (network.unbuilt_cuts) found_.cuts = *network.unbuilt_cuts;
    if (network.unbuilt_cuts && network.summary.fabric_links > 0)
      found_.cuts.fabric_bound = fabric_bound_of_leaves(measured_.distances, network.summary.census.endpoints,
                                                        network.summary.fabric_links.to_double());
    if (searches || network.unbuilt_cuts) routing_.run();
    if ((options.list_cables || options.draw) && found_.load.empty() && !has_load_formula()) routing_.split_evenly();
  }

  [[nodiscard]] AllToAllBounds result() {
    const Bounds bounds = routing_.bounds();
    warn(bounds);
    AllToAllBounds result{.network = case_.summary,
                          .throughput = throughput_at(bounds.lower),
                          .achievable_throughput = throughput_at(bounds.achievable),
                          .lower_bound = bounds.lower,
                          .binding = bounds.binding,
                          .limited_by = bounds.limit,
                          .achievable = bounds.achievable,
                          .gap = bounds.gap,
                          .method = measured_.method,
                          .distance_sum = measured_.distances.sum,
                          .bisection_low = found_.cuts.bisection_lo,
                          .bisection_high = found_.cuts.bisection_hi,
                          .network_bound = bounds.network,
                          .bisection_bound = bounds.bisection,
                          .cut_bound = bounds.cut,
                          .fabric_bound = found_.cuts.fabric_bound,
                          .flow_bound = found_.cuts.flow_bound,
                          .routing = std::move(routing_.hops)};
    if (!options_.bounds_only) result.cut_short = routing_.gap_is_open();
    if (options_.list_cut) result.cut = sides_by_name(built().cables, found_.cut);
    if (options_.list_cables) result.cables = by_load(built().cables, loads_of_cables());
    if (options_.list_lengths)
      result.lengths = proving_lengths(built(), bounds.binding, found_.cut, routing_.solved_lengths);
    if (options_.draw) result.picture = lay_out(built().cables, found_.cut, loads_of_cables());
    return result;
  }

 private:
  [[nodiscard]] const BuiltNetwork& built() const { return routing_.built(); }
  [[nodiscard]] bool has_load_formula() const {
    return formulas_ != nullptr && formulas_->load && !options_.list_routing;
  }

  [[nodiscard]] std::vector<double> loads_of_cables() const {
    if (!has_load_formula()) return cable_loads(built(), found_.load);
    std::vector<double> loads(built().cables.links.size());
    std::ranges::transform(built().cables.links, loads.begin(), formulas_->load);
    return loads;
  }

  [[nodiscard]] std::optional<double> throughput_at(std::optional<double> time) const {
    if (!time || *time == 0) return std::nullopt;
    if (std::isinf(*time)) return 0;
    return (case_.summary.census.endpoints - 1).to_double() / *time / case_.summary.injection_capacity;
  }

  void warn(const Bounds& bounds) const {
    const std::string& name = case_.summary.name;
    Warnings& warnings = context_.runtime().warnings();
    if (std::isinf(bounds.lower)) {
      warnings.add("disconnected", text_of("{}: some endpoints cannot reach each other, so all-to-all never ends{}",
                                           name, case_.built ? forwarding_remark(built().collapsed.graph) : ""));
    } else if (measured_.method == DistanceMethod::undamaged && !bounds.achievable) {
      warnings.add("not-built",
                   text_of("{} is too large for its distances, and has no routing, so its connectivity was "
                           "checked only locally",
                           name));
    } else {
      routing_.warn();
    }
  }

  const NetworkCase& case_;
  const AllToAllOptions& options_;
  Context& context_;
  const Formulas* formulas_;
  MeasuredDistances measured_;
  Searched found_;
  RoutingSearch routing_;
};

}  // namespace

Need need_of(const AllToAllOptions& options) {
  return options.force_sweep || lists_anything(options) ? Need::graph : Need::bounds;
}

double all_to_all_lower_bound(const NetworkCase& network, Context& context) {
  const Distances distances = measure_distances(network, {}, context).distances;
  const Formulas* formulas = network.definition.formulas();
  if (formulas == nullptr && network.symmetry && distances.diameter > 0 && distances.unreachable_pairs == 0) {
    if (const std::optional<double> bound = tight_symmetric_bound(*network.built)) return *bound;
  }
  const CutFacts cuts =
      formulas != nullptr ? formulas->cuts : search_network(*network.built, network.symmetry, distances, context).cuts;
  return all_to_all_bounds(network.summary.census, distances, network.summary.total_capacity, cuts).lower;
}

void check_size_for(const AllToAllOptions& options, const Network& network, Context& context) {
  constexpr double most_routing_rows = 1e7;
  if (!options.gap && !options.draw && !options.list_routing) return;
  const auto drawn = case_of(network, lists_anything(options) ? Need::formulas_if_any : need_of(options), context);
  const NetworkSummary& summary = drawn->summary;
  if (options.draw) check_drawable(summary);
  if (const double rows = (summary.census.endpoints * summary.census.links).to_double(); options.list_routing) {
    if (rows > most_routing_rows) {
      refuse("{}: `routing_out` would have a row for each endpoint and link, which is {}, and the limit is {}",
             summary.name, number_text(rows), number_text(most_routing_rows));
    }
    require_memory(text_of("{} with `routing_out`", summary.name), rows * 5 * sizeof(NextHop));
  }
  if (!options.gap || drawn->definition.formulas() != nullptr) return;
  if (drawn->unbuilt_cuts) check_segments_size(*drawn);
  if (drawn->built && !drawn->symmetry && !drawn->damage && summary.census.components == 1)
    check_bracket_size(drawn->built->collapsed.graph, summary.name);
}

}  // namespace tailbound::graphs

namespace tailbound {

AllToAllBounds all_to_all(const Network& network, Context& context, const AllToAllOptions& options) {
  const auto call = context.runtime().enter();
  check_field("gap", options.gap, graphs::gap_domain);
  check_field("max_time", options.max_time_s, domains::positive_duration);
  if (options.bounds_only && (options.gap || options.max_time_s))
    refuse("bounds_only looks for no routing, so it does not go with `gap` or `max_time`");
  graphs::check_size_for(options, network, context);
  const auto drawn = case_of(network, graphs::need_of(options), context);
  return graphs::Analysis(*drawn, options, context).result();
}

}  // namespace tailbound
