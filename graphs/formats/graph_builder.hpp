#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graphs/graph.hpp"
#include "support/name_index.hpp"
#include "support/text_file.hpp"

namespace tailbound::graphs {

/// What every reader shares: nodes by name, the limits of size, and the warnings.
class GraphBuilder {
 public:
  GraphBuilder(const TextFile& file, std::vector<std::string>& warnings) : file_(file), warnings_(warnings) {}

  [[nodiscard]] const TextFile& file() const { return file_; }
  [[nodiscard]] Graph& graph() { return graph_; }

  /// The vertex with that name, which is made with `role` if there is none yet.
  Vertex node(std::string_view name, Role role = Role::endpoint) {
    const Vertex vertex = names_.add(name);
    if (vertex == graph_.vertices()) graph_.roles.push_back(role);
    return vertex;
  }
  [[nodiscard]] const NameIndex& names() const { return names_; }

  /// Drops a self-loop.
  void link(const Link& link, std::size_t line) {
    if (link.a != link.b) return graph_.links.push_back(link);
    if (loops_++ == 0) first_loop_line_ = line;
  }

  /// A capacity's text must be a number above 0.
  [[nodiscard]] double capacity(std::string_view text, std::size_t line) const;
  void warn(const std::string& what);
  void warn(std::size_t line, const std::string& what);

  /// Refuses a file without nodes.
  [[nodiscard]] Graph finish();

 private:
  const TextFile& file_;
  std::vector<std::string>& warnings_;
  Graph graph_;
  NameIndex names_;
  std::size_t loops_ = 0;
  std::size_t first_loop_line_ = 0;
};

// The readers.

void read_edge_list(GraphBuilder& builder);

}  // namespace tailbound::graphs
