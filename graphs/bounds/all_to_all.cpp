#include "graphs/bounds/all_to_all.hpp"

#include <cmath>

#include "graphs/bounds/bounds.hpp"
#include "graphs/distances/hop_distances.hpp"
#include "graphs/formats/graph_builder.hpp"

namespace tailbound {
namespace {

std::vector<NodeSide> sides_by_name(const graphs::Graph& graph, const graphs::Sides& sides) {
  std::vector<NodeSide> nodes;
  for (graphs::Vertex vertex = 0; vertex < graph.vertices(); ++vertex)
    nodes.push_back({.node = graph.name(vertex), .role = name_of(graph.roles[vertex]), .side = sides[vertex]});
  return nodes;
}

/// Each cable's load: the worse of its two directions.
std::vector<double> cable_loads(const graphs::NetworkCase& network, const std::vector<double>& arc_loads) {
  const auto& [graph, vertex_of] = network.built->collapsed;
  const graphs::Formulas* formulas = network.definition.formulas();
  std::vector<double> loads;
  for (const graphs::Link& link : network.built->cables.links) {
    if (formulas != nullptr && formulas->load) {
      loads.push_back(formulas->load(link));
    } else {
      loads.push_back(std::max(arc_loads[graph.arc(vertex_of[link.a], vertex_of[link.b])],
                               arc_loads[graph.arc(vertex_of[link.b], vertex_of[link.a])]));
    }
  }
  return loads;
}

}  // namespace

graphs::Need graphs::need_of(const AllToAllOptions& options) {
  return options.force_sweep || options.list_cut || options.list_cables ? Need::graph : Need::formulas_if_any;
}

void graphs::check_gap_fits(const Network& network, kernels::Engine& engine) {
  const auto drawn = case_of(network, Need::formulas_if_any, engine);
  if (drawn->built && drawn->definition.formulas() == nullptr && !drawn->symmetry &&
      drawn->summary.census.components == 1)
    check_bracket_size(drawn->built->collapsed.graph, drawn->summary.name);
}

AllToAllBounds all_to_all(const Network& network, Context& context, const AllToAllOptions& options) {
  kernels::Engine& engine = context.engine();
  const auto call = engine.enter();
  check_field("gap", options.gap, graphs::gap_domain);
  check_field("max_time", options.max_time_s, domains::positive_duration);
  if (options.max_time_s && !options.gap) refuse("`max_time={}` needs `gap`", number_text(*options.max_time_s));
  const auto drawn = case_of(network, graphs::need_of(options), engine);
  const NetworkSummary& summary = drawn->summary;
  const graphs::MeasuredDistances measured = measure_distances(*drawn, {.force_sweep = options.force_sweep}, engine);

  const graphs::Formulas* formulas = drawn->definition.formulas();
  graphs::Searched found;
  if (formulas == nullptr || options.list_cut || options.list_cables)
    found = search_network(*drawn->built, drawn->symmetry, options.list_cables, engine);
  if (formulas != nullptr) found.cuts = formulas->cuts;
  const auto bounds_so_far = [&] {
    return all_to_all_bounds(summary.census, measured.distances, summary.total_capacity, found.cuts);
  };
  graphs::Bounds bounds = bounds_so_far();
  const auto gap_is_open = [&] {
    return options.gap && std::isfinite(bounds.lower) && bounds.gap.value_or(2) > *options.gap;
  };
  if (gap_is_open()) {
    graphs::BracketGoal goal{.gap = *options.gap, .known_bound = bounds.lower};
    goal.max_time_s = options.max_time_s.value_or(goal.max_time_s);
    tighten(found, *drawn->built, close_bracket(drawn->built->collapsed.graph, goal, engine, summary.name));
    bounds = bounds_so_far();
  }
  if (gap_is_open()) {
    engine.warnings().add(
        "bracket-cut-short",
        text_of("{}: the bracket was cut short (see `max_time`) before its gap was {:g}%; {}", summary.name,
                100 * *options.gap,
                bounds.gap ? "both its ends still hold" : "its lower bound holds, and no routing was found yet"));
  }
  if (std::isinf(bounds.lower)) {
    engine.warnings().add(
        "disconnected", text_of("{}: some endpoints cannot reach each other, so all-to-all never ends", summary.name));
  }

  AllToAllBounds result{.network = summary,
                        .method = measured.method,
                        .distance_sum = measured.distances.sum,
                        .bisection_low = found.cuts.bisection_lo,
                        .bisection_high = found.cuts.bisection_hi,
                        .network_bound = bounds.network,
                        .bisection_bound = bounds.bisection,
                        .cut_bound = bounds.cut,
                        .flow_bound = found.cuts.flow_bound,
                        .lower_bound = bounds.lower,
                        .binding = bounds.binding,
                        .limited_by = bounds.limit,
                        .achievable = bounds.achievable,
                        .gap = bounds.gap};
  if (options.gap) result.cut_short = gap_is_open();
  if (options.list_cut) result.cut = sides_by_name(drawn->built->cables, found.cut);
  if (options.list_cables) result.cables = by_load(drawn->built->cables, cable_loads(*drawn, found.load));
  return result;
}

AllToAllTime in_seconds(const AllToAllBounds& bounds, const Messages& messages) {
  check_field("size", messages.size_bytes, domains::size);
  check_field("total_size", messages.total_bytes, domains::size);
  check_field("bandwidth", messages.bandwidth_Bps, domains::rate);
  check_field("injection", messages.injection_Bps, domains::rate);
  if (messages.size_bytes && messages.total_bytes) refuse("`size` and `total_size` do not go together; give one");
  if (messages.bandwidth_Bps && messages.injection_Bps)
    refuse("`bandwidth` and `injection` do not go together; give one");
  const NetworkSummary& network = bounds.network;
  AllToAllTime time{.size_bytes = messages.size_bytes,
                    .unit_Bps = messages.bandwidth_Bps ? messages.bandwidth_Bps : network.unit_Bps};
  if (messages.total_bytes) time.size_bytes = *messages.total_bytes / network.census.endpoints.to_double();
  if (messages.injection_Bps)
    time.unit_Bps = *messages.injection_Bps / (network.endpoint_capacity > 0 ? network.endpoint_capacity : 1);
  if (!time.size_bytes) return time;
  if (!time.unit_Bps) refuse("{} gives no link speeds, so a size needs `bandwidth` or `injection`", network.name);
  const auto seconds = [&](double times) {
    return std::isinf(times) ? times : times * *time.size_bytes / *time.unit_Bps;
  };
  time.lower_bound_s = seconds(bounds.lower_bound);
  if (bounds.achievable) time.achievable_s = seconds(*bounds.achievable);
  return time;
}

}  // namespace tailbound
