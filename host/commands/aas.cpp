#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphs/bounds/bounds.hpp"
#include "graphs/formats/graph_builder.hpp"
#include "host/commands/subjects.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"

namespace tailbound {
namespace {

using commands::Subject;

/// What turns message times into seconds.
struct Pricing {
  std::vector<std::optional<double>> sizes;
  bool total_size;
  std::vector<std::optional<double>> rates;
  bool injection;
};

Pricing read_pricing(const AasRequest& request) {
  exclude_both("--size", request.size, "--total-size", request.total_size);
  exclude_both("--bandwidth", request.bandwidth, "--injection", request.injection);
  const bool total = !request.total_size.empty();
  const bool injection = !request.injection.empty();
  return {read_optional_list(total ? "--total-size" : "--size", request.size + request.total_size, domains::size),
          total,
          read_optional_list(injection ? "--injection" : "--bandwidth", request.bandwidth + request.injection,
                             domains::rate),
          injection};
}

std::optional<graphs::BracketGoal> read_goal(const AasRequest& request) {
  if (request.gap.empty() && !request.max_time.empty())
    refuse("--max-time {} needs --gap", printable(request.max_time));
  if (request.gap.empty()) return std::nullopt;
  graphs::BracketGoal goal{.gap = read_quantity("--gap", request.gap, {.low = 1e-4, .high = 1})};
  if (!request.max_time.empty())
    goal.max_time_s = read_quantity("--max-time", request.max_time, domains::positive_duration);
  return goal;
}

Row bound_columns(const graphs::Census& census, const graphs::Distances& distances, const graphs::CutFacts& cuts,
                  const graphs::Bounds& bounds) {
  return {{"endpoints", census.endpoints},
          {"switches", census.switches},
          {"links", census.links},
          {"distance_sum", distances.sum},
          {"bisection_lo", cuts.bisection_lo},
          {"bisection_hi", cuts.bisection_hi},
          {"network_bound", bounds.network},
          {"bisection_bound", bounds.bisection},
          {"cut_bound", bounds.cut},
          {"lower_bound", bounds.lower},
          {"binding", bounds.binding},
          {"achievable", cell_or_empty(bounds.achievable)},
          {"gap", cell_or_empty(bounds.gap)}};
}

std::vector<Row> time_columns(const Pricing& pricing, const Subject& subject, const graphs::Bounds& bounds) {
  std::vector<Row> rows;
  for (const auto given_size : pricing.sizes) {
    for (const auto rate : pricing.rates) {
      auto size = given_size;
      if (size && pricing.total_size) *size /= subject.census.endpoints.to_double();
      auto unit = rate ? rate : subject.unit_Bps();
      if (pricing.injection) *unit /= subject.endpoint_capacity > 0 ? subject.endpoint_capacity : 1;
      if (size && !unit) refuse("{} gives no link speeds, so a size needs --bandwidth or --injection", subject.name);
      const auto seconds = [&](std::optional<double> times) {
        return !times || !size ? Cell() : Cell(std::isinf(*times) ? *times : *times * *size / *unit);
      };
      Row& row = rows.emplace_back();
      if (pricing.total_size) row.push_back({"total_bytes", *given_size});
      if (pricing.injection) row.push_back({"injection_Bps", *rate});
      row = row + Row{{"size_bytes", cell_or_empty(size)},
                      {"unit_Bps", cell_or_empty(unit)},
                      {"lower_bound_s", seconds(bounds.lower)},
                      {"achievable_s", seconds(bounds.achievable)}};
    }
  }
  return rows;
}

void list_cut(const Subject& subject, const graphs::Sides& sides, const Row& which, Table& table) {
  const graphs::Graph& graph = subject.network->cables;
  for (graphs::Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    table.add(which +
              Row{{"node", graph.name(vertex)}, {"role", name_of(graph.roles[vertex])}, {"side", sides[vertex]}});
  }
}

/// Each cable's load: the worse of its two directions.
std::vector<double> cable_loads(const Subject& subject, const std::vector<double>& arc_loads) {
  const auto& [graph, vertex_of] = subject.network->collapsed;
  std::vector<double> loads;
  for (const graphs::Link& link : subject.network->cables.links) {
    if (subject.formulas != nullptr && subject.formulas->load) {
      loads.push_back(subject.formulas->load(link));
    } else {
      loads.push_back(std::max(arc_loads[graph.arc(vertex_of[link.a], vertex_of[link.b])],
                               arc_loads[graph.arc(vertex_of[link.b], vertex_of[link.a])]));
    }
  }
  return loads;
}

}  // namespace

Report aas(const AasRequest& request, const RunOptions& options) {
  kernels::Engine engine(options);
  Report report;
  const Pricing pricing = read_pricing(request);
  auto goal = read_goal(request);
  commands::SideTable cut_file(request.write_cut);
  commands::SideTable links_file(request.links_out);
  const bool sweep = commands::must_sweep(request.networks);
  const bool listed = cut_file.wanted() || links_file.wanted();
  const commands::Subjects subjects(
      request.networks, [&](const graphs::Formulas&) { return !sweep && !listed; }, report.warnings);
  limit_combinations("the lists together",
                     static_cast<double>(subjects.size() * pricing.sizes.size() * pricing.rates.size()));
  subjects.for_each(engine, [&](const Subject& subject) {
    static_cast<void>(time_columns(pricing, subject, {}));  // so that it refuses before the work
    const auto& network = subject.network;
    const auto [distances, method] = subject.distances(sweep, false, engine);
    graphs::Searched found;
    if (subject.formulas == nullptr || listed)
      found = search_network(*network, subject.symmetry, links_file.wanted(), engine);
    if (subject.formulas != nullptr) found.cuts = subject.formulas->cuts;
    const double capacity = network ? network->cables.total_capacity() : subject.census.links.to_double();
    graphs::Bounds bounds = all_to_all_bounds(subject.census, distances, capacity, found.cuts);
    const auto open = [&] { return goal && std::isfinite(bounds.lower) && bounds.gap.value_or(2) > goal->gap; };
    if (open()) {
      goal->known_bound = bounds.lower;
      tighten(found, *network, close_bracket(network->collapsed.graph, *goal, engine, subject.name));
      bounds = all_to_all_bounds(subject.census, distances, capacity, found.cuts);
    }
    if (open())
      add_once(
          report.warnings,
          text_of("{}: the bracket was cut short (see --max-time) before its gap was {}; {}", subject.name, request.gap,
                  bounds.gap ? "both its ends still hold" : "its lower bound holds, and no routing was found yet"));
    if (std::isinf(bounds.lower))
      add_once(report.warnings,
               text_of("{}: some endpoints cannot reach each other, so all-to-all never ends", subject.name));

    Row row = subject.inputs + bound_columns(subject.census, distances, found.cuts, bounds);
    if (goal)
      row = row + Row{{"flow_bound", cell_or_empty(found.cuts.flow_bound)}, {"cut_short", open() ? "true" : "false"}};
    for (const Row& times : time_columns(pricing, subject, bounds)) {
      report.table.add(row + times + Row{{"limited_by", bounds.limit}, {"method", method}, {"evidence", "computed"}});
    }
    const Row which = subjects.size() > 1 ? subject.inputs : Row();
    if (cut_file.wanted()) list_cut(subject, found.cut, which, cut_file.table);
    if (links_file.wanted())
      commands::list_links(network->cables, cable_loads(subject, found.load), which, links_file.table);
  });
  cut_file.attach(report);
  links_file.attach(report);
  engine.account(report, "--method sweep");
  return report;
}

}  // namespace tailbound
