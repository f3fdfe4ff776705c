#pragma once

#include <array>
#include <string>
#include <string_view>
#include <vector>

#include "graphs/graph.hpp"
#include "support/base/name_index.hpp"
#include "support/base/warnings.hpp"
#include "support/text/text_file.hpp"
#include "support/text/word_lines.hpp"

namespace tailbound::graphs {

/// The most nodes that a file's header may announce.
inline constexpr double most_announced_nodes = 2e7;

/// The first lines, within which a format must show itself.
inline constexpr std::size_t recognised_lines = 1000;

/// What every reader shares: nodes by name, the limits of size, and the warnings.
class GraphBuilder {
 public:
  GraphBuilder(const TextFile& file, Warnings& warnings) : file_(file), warnings_(warnings) {}

  [[nodiscard]] const TextFile& file() const { return file_; }
  [[nodiscard]] Warnings& warnings() { return warnings_; }
  [[nodiscard]] Graph& graph() { return graph_; }

  /// The vertex with that name, which is made with `role` if there is none yet.
  Vertex node(std::string_view name, Role role = Role::endpoint) {
    const Vertex vertex = names_.add(name);
    if (vertex == graph_.vertices()) graph_.roles.push_back(role);
    return vertex;
  }
  [[nodiscard]] const NameIndex& names() const { return names_; }
  /// Makes `count` endpoints, named by the numbers from `first`.
  void numbered_nodes(Vertex count, Vertex first);
  void set_label(Vertex vertex, std::string_view label);

  /// Drops a self-loop. A capacity of 0 stands for none that was given.
  void link(const Link& link, std::size_t line, Ports ports = {});
  /// Says that the links so far have directions, so that two opposite ones are one cable.
  void merge_directions();
  /// Says that capacities are speeds in bytes per second, with 0 for one that is not known.
  void capacities_are_speeds() { speeds_ = true; }

  /// A capacity's text must be a number above 0.
  [[nodiscard]] double capacity(std::string_view text, std::size_t line) const;
  /// The same, or a speed such as "40Gbps"; 0 for empty text. Refuses a file that has both kinds.
  [[nodiscard]] double capacity_or_speed(std::string_view text, std::size_t line);
  /// `text` must be a whole number from `least` to `most`.
  [[nodiscard]] Vertex whole(std::string_view what, std::string_view text, std::size_t line, double least,
                             double most) const;
  /// Any role that is not known is an endpoint's, with a warning.
  [[nodiscard]] Role role(std::string_view text);
  /// Warns if the name of an attribute that is skipped suggests a capacity.
  void skip_attribute(std::string_view name);
  void warn(const std::string& what);
  void warn(std::size_t line, const std::string& what);

  /// Refuses a file without nodes.
  [[nodiscard]] Graph finish();

 private:
  void speeds_to_capacities();

  const TextFile& file_;
  Warnings& warnings_;
  bool strange_role_ = false;
  Graph graph_;
  NameIndex names_;
  bool speeds_ = false;
  bool bare_capacities_ = false;
  std::size_t loops_ = 0;
  std::size_t first_loop_line_ = 0;
};

[[nodiscard]] const char* name_of(Role role);

/// The attributes of a node that may say whether it is a switch, in lower case. An earlier one counts before a later.
inline constexpr std::array<std::string_view, 5> role_attributes{"role", "type", "node_type", "nodetype", "kind"};

}  // namespace tailbound::graphs
