#include "graphs/topology.hpp"

#include <memory>

#include "graphs/families/families.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {

std::vector<Topology> expand_spec(const std::string& spec) {
  const auto [name, settings] = split_spec(spec);
  const Family& family = choose_entry("the topology " + in_quotes(spec), name, families());
  if (settings.empty()) refuse("{} needs its size, as in {}:{}", in_quotes(spec), family.name, family.example);
  std::vector<Topology> all = family.read(family.name, settings);
  for (Topology& topology : all) topology.has_channels = family.has_channels;
  return all;
}

Topology topology_of(std::string name, Graph graph) {
  const auto shared = std::make_shared<const Graph>(std::move(graph));
  return {.name = std::move(name),
          .vertices = static_cast<double>(shared->vertices()),
          .links = static_cast<double>(shared->links.size()),
          .build = [shared](kernels::RandomStream /*stream*/) { return *shared; },
          .hosts_forward = shared->hosts_forward,
          .is_infiniband = shared->is_infiniband};
}

}  // namespace tailbound::graphs
