#include "graphs/network_case.hpp"

#include <algorithm>
#include <numeric>

#include "graphs/damage.hpp"
#include "graphs/distances/distances.hpp"
#include "graphs/names.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

struct LastCase {
  std::shared_ptr<const NetworkCase> kept;
};

Failures failures_of(const NetworkDefinition& definition) {
  return {definition.failing_links.value_or(0.0), definition.failing_nodes.value_or(0.0)};
}

void build_case(NetworkCase& result, int threads) {
  const NetworkDefinition& definition = result.definition;
  NetworkSummary& summary = result.summary;
  Graph graph = definition.topology->build(result.stream);
  if (!definition.endpoints.empty()) {
    const auto chosen = find_nodes(graph, text_of("`endpoints` in {}", summary.name), definition.endpoints);
    choose_endpoints(graph, chosen, mention("endpoints"));
  }
  summary.endpoint_capacity = graph.endpoint_capacity();
  if (!definition.removed.empty())
    remove_vertices(graph, find_nodes(graph, text_of("`remove` in {}", summary.name), definition.removed));
  if (graph.count(Role::endpoint) == 0)
    refuse("`remove={}`: no endpoint of {} is left", in_quotes(definition.removed), summary.name);
  const Failed failed = fail_at_random(graph, failures_of(definition), result.stream, summary.name);
  summary.failed_links = failed.links;
  summary.failed_nodes = failed.nodes;
  summary.format = graph.format;
  summary.total_capacity = graph.total_capacity();
  if (graph.unit_Bps > 0) summary.unit_Bps = graph.unit_Bps;
  check_cancelled();
  const BuiltNetwork& built = result.built.emplace(std::move(graph), threads);
  summary.census = take_census(built.cables, built.collapsed.graph);
}

}  // namespace

bool NetworkDefinition::damaged() const { return failures_of(*this).any() || !removed.empty() || !endpoints.empty(); }

const Formulas* NetworkDefinition::formulas() const {
  return topology && topology->formulas && !damaged() ? &*topology->formulas : nullptr;
}

Network network_of(Topology topology) {
  return Network({.topology = std::make_shared<const Topology>(std::move(topology))});
}

void check_buildable(const Network& network, Need need) {
  const auto& topology = network.definition().topology;
  if (!topology) refuse("`network` is missing");
  if (need == Need::graph || network.definition().formulas() == nullptr)
    check_graph_size(topology->name, topology->vertices, topology->links);
}

std::shared_ptr<const NetworkCase> case_of(const Network& network, Need need, kernels::Engine& engine) {
  const NetworkDefinition& definition = network.definition();
  std::shared_ptr<const NetworkCase>& last = engine.cache<LastCase>().kept;
  if (last && last->definition == definition && (last->built || need != Need::graph)) return last;
  last = nullptr;  // so that two networks are never in memory together
  check_buildable(network, need);
  const auto result = std::make_shared<NetworkCase>();
  result->definition = definition;
  result->stream = {engine.seed(), static_cast<std::uint64_t>(definition.trial.value_or(1) - 1)};
  result->summary.name = network.name();
  if (!definition.damaged()) result->symmetry = definition.topology->symmetry;
  if (const Formulas* formulas = definition.formulas(); formulas != nullptr && need != Need::graph) {
    result->summary.census = formulas->census;
    result->summary.total_capacity = formulas->census.links.to_double();
    result->summary.endpoint_capacity = formulas->endpoint_capacity;
  } else {
    build_case(*result, engine.threads());
  }
  last = result;
  return result;
}

std::vector<CableLoad> by_load(const Graph& graph, const std::vector<double>& loads) {
  require_memory(text_of("a list of {} cables", loads.size()),
                 2.0 * sizeof(CableLoad) * static_cast<double>(loads.size()));
  std::vector<std::size_t> order(loads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return loads[i]; });
  const auto label = [&](Vertex vertex) {
    return graph.labels.empty() ? std::nullopt : std::optional(graph.label(vertex));
  };
  std::vector<CableLoad> cables;
  for (const std::size_t i : order) {
    const Link& link = graph.links[i];
    cables.push_back({.a = graph.name(link.a),
                      .a_port = graph.ports_of(i).a,
                      .b = graph.name(link.b),
                      .b_port = graph.ports_of(i).b,
                      .capacity = link.capacity,
                      .load = loads[i],
                      .a_label = label(link.a),
                      .b_label = label(link.b)});
  }
  return cables;
}

}  // namespace tailbound::graphs
