#pragma once

// What the three listings of an InfiniBand fabric share.

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "graphs/formats/graph_builder.hpp"

namespace tailbound::graphs {

/// One port of one node.
struct Plug {
  std::string node, port;
  std::uint16_t lid = 0;  ///< 0 where the line gives none

  bool operator==(const Plug& other) const { return std::tie(node, port) == std::tie(other.node, other.port); }
  bool operator<(const Plug& other) const { return std::tie(node, port) < std::tie(other.node, other.port); }
};

struct InfinibandCable {
  Plug near, far;
  std::string far_label;
  double speed_Bps;  ///< 0 if it is not known
  std::size_t line;
};

/// Gathers the nodes, and the cables that are each reported from one end or from both.
class InfinibandFabric {
 public:
  explicit InfinibandFabric(GraphBuilder& builder) : builder_(builder) {}

  void add_node(std::string_view id, Role role, std::string_view label);
  /// Refuses a port that is plugged into two things.
  void add_cable(const InfinibandCable& cable);
  /// A line that was not understood.
  void skip(std::size_t line);
  /// Hands all to the builder.
  void finish();

 private:
  std::optional<Vertex> vertex_of(const std::string& id, std::string_view label, std::size_t line);

  GraphBuilder& builder_;
  std::vector<InfinibandCable> cables_;
  std::map<Plug, std::size_t> cable_at_;
  NameIndex dropped_;
  std::size_t strays_ = 0;
  std::size_t first_stray_ = 0;
};

/// "S-0002c90200404ad8" or "H-...", as ibnetdiscover names the node with that GUID.
[[nodiscard]] std::string infiniband_name(Role role, std::string_view guid);

/// From its decimal digits; 0 if they are no LID.
[[nodiscard]] std::uint16_t lid_of(std::string_view digits);

/// From a word such as 4xNDR; 0 if it is no such word.
[[nodiscard]] double speed_of_generation(std::string_view word);
/// From the lanes and what each signals, as "4X" and "25.78125"; 0 if no generation signals at that rate.
[[nodiscard]] double speed_of_lanes(std::string_view width, std::string_view signalled_gigabits, bool is_fdr10);

/// Takes the first stretch between two marks off the front of `text`.
std::optional<std::string_view> take_between(std::string_view& text, char open, char close);

}  // namespace tailbound::graphs
