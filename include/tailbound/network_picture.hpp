#pragma once

#include <cstddef>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tailbound {

/// A network laid out in the plane. The hosts of a switch are one node, and NVLink is left out.
struct NetworkPicture {
  struct Node {
    std::string name{};  ///< empty for the hosts of a switch
    double x = 0, y = 0;
    bool is_switch = false;
    int side = 0;  ///< of the cut
  };
  /// All the cables between two nodes.
  struct Link {
    std::size_t a = 0, b = 0;
    double load = 0;  ///< of the busiest
    bool in_cut = false;
  };
  enum class Layout { tiers, grid, circle };

  Layout layout = Layout::circle;
  std::vector<Node> nodes{};
  std::vector<Link> links{};
};

}  // namespace tailbound
#pragma GCC visibility pop
