#include "host/driver/subjects.hpp"

#include "graphs/distances.hpp"
#include "support/cells.hpp"
#include "support/format.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace tailbound::driver {

graphs::Census Subject::census() const {
  return network ? take_census(network->cables, network->collapsed.graph) : formulas->census;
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
    for (graphs::Topology& topology : graphs::read_topologies(text, warnings))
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

bool Subjects::needs_graph(const graphs::Topology& topology, const graphs::Failures& failures) const {
  return failures.any() || !topology.formulas || !suffices_(*topology.formulas);
}

Subject Subjects::make(const std::vector<std::size_t>& pick, std::uint64_t seed) const {
  const graphs::Topology& topology = topologies_[pick[0]];
  const graphs::Failures failures{link_failures_[pick[1]], node_failures_[pick[2]]};
  Subject subject{.name = topology.name,
                  .inputs = Row{{"topology", topology.name}} + topology.columns,
                  .moment = {seed, pick[3]},
                  .formulas = topology.formulas && !failures.any() ? &*topology.formulas : nullptr};
  graphs::Failed failed;
  if (needs_graph(topology, failures)) {
    graphs::Graph graph = topology.build(subject.moment);
    failed = fail_at_random(graph, failures, subject.moment, topology.name);
    subject.network.emplace(std::move(graph));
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
    visit(make(picks_[i], engine.seed()));
  }
}

}  // namespace tailbound::driver
