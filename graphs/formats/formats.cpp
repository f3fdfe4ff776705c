#include "graphs/formats/formats.hpp"

#include "graphs/formats/graph_builder.hpp"

namespace tailbound::graphs {

Graph read_graph(const TextFile& file, std::vector<std::string>& warnings) {
  GraphBuilder builder(file, warnings);
  read_edge_list(builder);
  return builder.finish();
}

}  // namespace tailbound::graphs
