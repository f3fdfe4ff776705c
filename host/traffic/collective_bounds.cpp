#include "tailbound/collective_bounds.hpp"

#include <cmath>
#include <limits>

#include "graphs/bounds/all_to_all.hpp"
#include "graphs/distances/distances.hpp"
#include "graphs/distances/hop_distances.hpp"
#include "graphs/names.hpp"
#include "graphs/rank_order.hpp"
#include "host/collectives/algorithms.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound {
namespace {

constexpr double no_end = std::numeric_limits<double>::infinity();

/// What the bounds need to know of the endpoints. A capacity is that of the links that one can use at once.
struct EndpointLimits {
  double most_links = 0;
  double least_capacity = no_end, most_capacity = 0, root_capacity = 0;
  double root_hops = 0;  ///< to the farthest endpoint
  std::string root{};
};

EndpointLimits limits_by_formula(const graphs::Formulas& formulas, const NetworkCollective& model) {
  const std::optional<double> number = model.root.empty() ? 0 : parse_number(model.root);
  if (!number || *number < 0 || *number != std::floor(*number) ||
      *number >= std::min(formulas.census.endpoints.to_double(), largest_count))
    refuse("`root`: no endpoint of {} is named {}", model.network.name(), in_quotes(model.root));
  const graphs::EndpointFacts root = formulas.endpoint(static_cast<std::uint64_t>(*number));
  const auto usable = [&](double links) { return model.ports == PortModel::one ? 1 : links; };
  return {.most_links = formulas.endpoint_capacity,
          .least_capacity = usable(formulas.least_endpoint_capacity),
          .most_capacity = usable(formulas.endpoint_capacity),
          .root_capacity = usable(root.links),
          .root_hops = root.eccentricity.to_double(),
          .root = number_text(*number)};
}

graphs::Vertex root_in(const graphs::Graph& graph, const NetworkCollective& model) {
  if (model.root.empty()) return endpoints_in_rank_order(graph).front();
  const std::vector<graphs::Vertex> found =
      find_nodes(graph, text_of("`root` in {}", model.network.name()), model.root);
  if (std::ranges::count(found, found.front()) != std::ssize(found))
    refuse("`root`: {} fits several nodes; give one's whole label or its name", in_quotes(model.root));
  if (graph.roles[found.front()] != graphs::Role::endpoint)
    refuse("`root`: {} is not an endpoint", in_quotes(model.root));
  return found.front();
}

EndpointLimits limits_by_search(const graphs::BuiltNetwork& network, const NetworkCollective& model) {
  const graphs::Graph& graph = network.cables;
  const graphs::Vertex root = root_in(graph, model);
  std::vector<double> links(graph.vertices());
  std::vector<double> capacities(graph.vertices());
  for (const graphs::Link& link : graph.links) {
    for (const graphs::Vertex end : {link.a, link.b}) {
      ++links[end];
      capacities[end] =
          model.ports == PortModel::one ? std::max(capacities[end], link.capacity) : capacities[end] + link.capacity;
    }
  }
  EndpointLimits limits{.root_capacity = capacities[root], .root = graph.name(root)};
  for (graphs::Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    if (graph.roles[vertex] != graphs::Role::endpoint) continue;
    limits.most_links = std::max(limits.most_links, links[vertex]);
    limits.least_capacity = std::min(limits.least_capacity, capacities[vertex]);
    limits.most_capacity = std::max(limits.most_capacity, capacities[vertex]);
  }
  const auto& [collapsed, vertex_of] = network.collapsed;
  std::int64_t reached = collapsed.weights[vertex_of[root]];
  limits.root_hops = reached > 1 ? 2 : 0;
  double hops = 0;
  for (const std::uint64_t endpoints : endpoints_by_distance(collapsed, vertex_of[root])) {
    ++hops;
    reached += static_cast<std::int64_t>(endpoints);
    if (endpoints > 0) limits.root_hops = std::max(limits.root_hops, hops);
  }
  if (reached < collapsed.endpoints()) limits.root_hops = no_end;
  return limits;
}

/// In each round, every endpoint that has the data can pass it to `ports` others.
double spreading_rounds(const Integer& endpoints, double ports) {
  double rounds = 0;
  for (Integer informed = 1; informed < endpoints; informed *= static_cast<std::int64_t>(ports) + 1) ++rounds;
  return rounds;
}

/// In message times: what some endpoint must send or receive, over its capacity.
double endpoint_term(const std::string& op, double endpoints, const EndpointLimits& limits) {
  if (op == "bcast" || op == "reduce") return 1 / limits.least_capacity;
  if (op == "scatter" || op == "gather") return (endpoints - 1) / limits.root_capacity;
  if (op == "reduce-scatter") return (endpoints - 1) / endpoints / limits.least_capacity;
  if (op == "allreduce") return 2 * (endpoints - 1) / endpoints / limits.most_capacity;
  return (endpoints - 1) / limits.least_capacity;
}

void check_model(const NetworkCollective& model, const std::string& op) {
  if (op == "send") refuse("`topology` bounds collectives, and send is none; the command flows times single messages");
  collectives::check_sizes(model.size_bytes, model.total_bytes);
  check_field("latency", model.latency_s, domains::duration);
  check_field("link_latency", model.hop_latency_s, domains::duration);
  check_field("bandwidth", model.bandwidth_Bps, domains::rate);
}

/// What takes a sweep. The last network's are kept, as sizes and latencies often repeat it.
struct SweptFacts {
  graphs::NetworkDefinition definition;
  std::optional<double> diameter, exchange_bound;
};

}  // namespace

CollectiveBound evaluate(const NetworkCollective& model, Context& context) {
  const auto call = context.runtime().enter();
  const collectives::Operation& operation = collectives::operation_named(model.op);
  const std::string& op = operation.name;
  check_model(model, op);
  const bool closed = !model.network.definition().hosts_may_forward();
  if (closed && model.network.definition().hosts_forward.has_value()) {
    context.runtime().warnings().add("unused-parameter",
                                     text_of("`host_forwarding=off` is not used, as in a collective an endpoint can "
                                             "pass on in one round what it got in the last"));
  }
  const auto drawn = case_of(closed ? model.network.with_host_forwarding(true) : model.network,
                             graphs::Need::formulas_if_any, context);
  const NetworkSummary& summary = drawn->summary;
  const double bandwidth = traffic::link_speed_Bps(model.bandwidth_Bps, summary);
  const graphs::Formulas* formulas = drawn->definition.formulas();
  const EndpointLimits limits =
      formulas != nullptr ? limits_by_formula(*formulas, model) : limits_by_search(*drawn->built, model);
  const double endpoints = summary.census.endpoints.to_double();
  const double blocks = operation.whole_buffer ? 1 : endpoints;
  CollectiveBound bound{.network = summary,
                        .op = op,
                        .size_bytes = model.size_bytes ? *model.size_bytes : *model.total_bytes / blocks,
                        .bandwidth_Bps = bandwidth,
                        .hops = limits.root_hops};
  bound.total_bytes = bound.size_bytes * blocks;
  if (is_one_of(op, {"bcast", "reduce", "scatter", "gather"})) bound.root = limits.root;
  if (!bound.root && !model.root.empty())
    context.runtime().warnings().add("unused-parameter", text_of("`root` is not used, as {} has none", op));
  if (endpoints == 1) return bound;

  SweptFacts& swept = context.runtime().cache<SweptFacts>();
  if (swept.definition != drawn->definition) swept = {drawn->definition};
  if (!bound.root && !swept.diameter) {
    const graphs::Distances distances = measure_distances(*drawn, {}, context).distances;
    swept.diameter = distances.unreachable_pairs > 0 ? no_end : distances.diameter.to_double();
  }
  if (!bound.root) bound.hops = *swept.diameter;
  if (std::isinf(bound.hops)) {
    context.runtime().warnings().add(
        "disconnected", text_of("{}: some endpoints cannot reach each other, so {} never ends", summary.name, op));
    bound.rounds = bound.latency_term_s = bound.hop_term_s = bound.wire_term_s = bound.lower_bound_s = no_end;
    return bound;
  }
  double message_times = endpoint_term(op, endpoints, limits);
  if (op == "alltoall" && !swept.exchange_bound) swept.exchange_bound = all_to_all_lower_bound(*drawn, context);
  if (op == "alltoall") message_times = std::max(message_times, *swept.exchange_bound);
  bound.rounds = spreading_rounds(summary.census.endpoints, model.ports == PortModel::one ? 1 : limits.most_links);
  if (model.switching == Switching::store_and_forward) bound.rounds = std::max(bound.rounds, bound.hops);
  bound.latency_term_s = bound.rounds * model.latency_s;
  bound.hop_term_s = bound.hops * model.hop_latency_s;
  bound.wire_term_s = message_times * bound.size_bytes / bandwidth;
  bound.lower_bound_s = bound.latency_term_s + bound.hop_term_s + bound.wire_term_s;
  return bound;
}

}  // namespace tailbound
