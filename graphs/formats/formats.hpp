#pragma once

#include <string>
#include <vector>

#include "graphs/graph.hpp"
#include "support/text_file.hpp"

namespace tailbound::graphs {

/// Reads a topology file. Refuses a fault with `file:line: what`, and warns of whatever it drops or assumes.
[[nodiscard]] Graph read_graph(const TextFile& file, std::vector<std::string>& warnings);

}  // namespace tailbound::graphs
