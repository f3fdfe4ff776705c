#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graphs/graph.hpp"

namespace tailbound::graphs {

/// The vertices that a Slurm host list names: by name, or by a label or its first word, which in an InfiniBand dump is
/// the host of an adapter. Refuses a name that no node has. `what` starts the refusal.
[[nodiscard]] std::vector<Vertex> find_nodes(const Graph& graph, const std::string& what, std::string_view host_list);

/// Leaves only these as endpoints. The other hosts may still forward.
void choose_endpoints(Graph& graph, const std::vector<Vertex>& chosen, const std::string& what);

}  // namespace tailbound::graphs
