#pragma once

#include <optional>
#include <string>
#include <vector>

#include "graphs/formats/graph_builder.hpp"

namespace tailbound::graphs {

/// A switch of Slurm's tree plug-in, with the host lists of what hangs from it.
struct SlurmSwitch {
  std::size_t line;
  std::string name, nodes, switches;
  std::optional<Vertex> level;  ///< which scontrol prints; `nodes` are then all those below it, however far
};

void build_slurm_tree(const std::vector<SlurmSwitch>& switches, GraphBuilder& builder);

/// For "block", "ring" and the other plug-ins that only group nodes.
[[noreturn]] void refuse_slurm_plugin(const TextFile& file, std::size_t line, const std::string& plugin);

}  // namespace tailbound::graphs
