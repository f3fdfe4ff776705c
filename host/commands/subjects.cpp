#include "host/commands/subjects.hpp"

#include "graphs/distances/distances.hpp"
#include "graphs/names.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"

namespace tailbound::commands {

std::optional<double> Subject::unit_Bps() const {
  return network && network->cables.unit_Bps > 0 ? std::optional(network->cables.unit_Bps) : std::nullopt;
}

Subject::Measured Subject::distances(bool sweep, bool by_distance, kernels::Engine& engine) const {
  if (!sweep && formulas != nullptr && (!by_distance || formulas->pairs)) {
    Measured measured{formulas->distances, "formula"};
    if (by_distance) measured.distances.pairs = formulas->pairs();
    return measured;
  }
  if (!sweep && symmetry) return {symmetric_distances(network->collapsed.graph), "symmetry"};
  return {sweep_distances(network->collapsed.graph, engine, name), "sweep"};
}

Row census_columns(const graphs::Census& census) {
  return {{"vertices", census.vertices},
          {"endpoints", census.endpoints},
          {"switches", census.switches},
          {"links", census.links},
          {"components", census.components}};
}

bool must_sweep(const Networks& request) { return choose("--method", request.method, {"auto", "sweep"}) == "sweep"; }

Subjects::Subjects(const Networks& request, Suffices suffices, std::vector<std::string>& warnings)
    : request_(request),
      suffices_(std::move(suffices)),
      link_failures_(graphs::read_amounts("--fail-links", request.fail_links)),
      node_failures_(graphs::read_amounts("--fail-nodes", request.fail_nodes)) {
  if (request.topologies.empty()) refuse("a topology is missing; try torus:32x32x32, or a file");
  const double trials = request.trials.empty() ? 1 : read_quantity("--trials", request.trials, domains::positive_count);
  limit_combinations("--trials " + printable(request.trials), trials);
  for (const std::string& text : request.topologies) {
    for (graphs::Topology& topology : graphs::read_topologies(text, warnings, request.from))
      topologies_.push_back(std::move(topology));
  }
  picks_ = combinations(
      "the topologies, failures and trials together",
      {topologies_.size(), link_failures_.size(), node_failures_.size(), static_cast<std::size_t>(trials)});
  for (const auto& pick : picks_) {
    const graphs::Topology& topology = topologies_[pick[0]];
    if (needs_graph(topology, {link_failures_[pick[1]], node_failures_[pick[2]]})) {
      graphs::check_graph_size(topology.name, topology.vertices, topology.links);
    }
  }
}

bool Subjects::altered(const graphs::Failures& failures) const {
  return failures.any() || !request_.remove.empty() || !request_.endpoints.empty();
}

bool Subjects::needs_graph(const graphs::Topology& topology, const graphs::Failures& failures) const {
  return altered(failures) || !topology.formulas || !suffices_(*topology.formulas);
}

Subject Subjects::make(const std::vector<std::size_t>& pick, const kernels::Engine& engine) const {
  const graphs::Topology& topology = topologies_[pick[0]];
  const graphs::Failures failures{link_failures_[pick[1]], node_failures_[pick[2]]};
  Subject subject{.name = topology.name,
                  .inputs = Row{{"topology", topology.name}} + topology.columns,
                  .stream = {engine.seed(), pick[3]},
                  .formulas = topology.formulas && !altered(failures) ? &*topology.formulas : nullptr,
                  .symmetry = altered(failures) ? std::nullopt : topology.symmetry};
  graphs::Failed failed;
  if (needs_graph(topology, failures)) {
    graphs::Graph graph = topology.build(subject.stream);
    const auto nodes = [&](const char* flag, const std::string& names) {
      return find_nodes(graph, text_of("{} in {}", flag, topology.name), names);
    };
    if (!request_.endpoints.empty()) choose_endpoints(graph, nodes("--endpoints", request_.endpoints), "--endpoints");
    subject.endpoint_capacity = graph.endpoint_capacity();
    if (!request_.remove.empty()) remove_vertices(graph, nodes("--remove", request_.remove));
    if (graph.count(graphs::Role::endpoint) == 0)
      refuse("--remove {}: no endpoint of {} is left", in_quotes(request_.remove), topology.name);
    failed = fail_at_random(graph, failures, subject.stream, topology.name);
    subject.network.emplace(std::move(graph), engine.threads());
    subject.census = take_census(subject.network->cables, subject.network->collapsed.graph);
  } else {
    subject.census = subject.formulas->census;
    subject.endpoint_capacity = subject.formulas->endpoint_capacity;
  }
  Row& inputs = subject.inputs;
  if (!request_.fail_links.empty())
    inputs = inputs + Row{{"fail_links", failures.links.value}, {"failed_links", failed.links}};
  if (!request_.fail_nodes.empty())
    inputs = inputs + Row{{"fail_nodes", failures.nodes.value}, {"failed_nodes", failed.nodes}};
  if (!request_.trials.empty()) inputs.push_back({"trial", pick[3] + 1});
  return subject;
}

void Subjects::for_each(kernels::Engine& engine, const std::function<void(const Subject&)>& visit) const {
  for (std::size_t i = 0; i < picks_.size(); ++i) {
    engine.start_part(i, picks_.size());
    visit(make(picks_[i], engine));
  }
}

}  // namespace tailbound::commands
