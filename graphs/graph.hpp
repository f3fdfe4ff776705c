#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailbound::graphs {

using Vertex = std::uint32_t;
inline constexpr Vertex no_vertex = ~Vertex{0};

/// The limits of a graph that is built. The kernels number eighths of a vertex, and ends of links, in 32 bits.
inline constexpr double most_vertices = 1 << 28;
inline constexpr double most_links = 1e9;

enum class Role : std::uint8_t {
  endpoint,
  network_switch,
  idle_host,  ///< outside the job: it may forward, but neither sends nor receives
};

/// One full-duplex cable.
struct Link {
  Vertex a = 0;
  Vertex b = 0;
  double capacity = 1;

  bool operator==(const Link&) const = default;
};

/// A cable's ports, as a file names them.
struct Ports {
  std::string a, b;
  std::uint16_t a_lid = 0, b_lid = 0;  ///< of an InfiniBand adapter's port: its base LID, or 0 for none
};

/// The shape of a Clos whose switches are numbered leaves first, then aggregation switches, and then cores. Each
/// switch's links down come before its links up, and all are in the order of their far ends.
struct Tiers {
  Vertex hosts;   ///< of a leaf
  Vertex leaves;  ///< of a pod
  Vertex aggs;    ///< likewise
  Vertex pods;
};

/// A network cable by cable, as its owner sees it. It has no self-loops.
struct Graph {
  std::vector<Role> roles;
  std::vector<Link> links;
  std::vector<Ports> ports;         ///< one for each link, or none
  std::vector<double> latencies_s;  ///< likewise
  std::vector<std::string> names;   ///< by original number; without them, that number is the name
  std::vector<std::string> labels;  ///< by original number: what a file says besides the name; it may end early
  std::vector<Vertex> originals;    ///< each vertex's number before any was removed; empty if none was
  /// If not empty, an original number is a position in a grid with these sides, the last varying fastest.
  std::vector<std::uint32_t> grid;
  /// If not 0, the grid's positions are switches, which are numbered after this many hosts on each.
  Vertex grid_hosts = 0;
  std::vector<std::uint32_t> groups;  ///< of a dragonfly's nodes, by original number; otherwise empty
  std::optional<Tiers> tiers;         ///< as it was built
  /// By original number: a host with a lower key has a lower rank. Without them, ranks go by the vertices' numbers.
  std::vector<Vertex> rank_keys;
  bool hosts_forward = true;
  double unit_Bps = 0;  ///< the speed of a link of capacity 1; 0 if the source gave none

  std::string format;  ///< of the file that it came from
  bool is_infiniband = false;

  [[nodiscard]] Vertex vertices() const { return static_cast<Vertex>(roles.size()); }
  [[nodiscard]] Vertex count(Role role) const;
  [[nodiscard]] Vertex original(Vertex vertex) const { return originals.empty() ? vertex : originals[vertex]; }
  [[nodiscard]] std::string name(Vertex vertex) const;
  [[nodiscard]] std::string label(Vertex vertex) const {
    return original(vertex) < labels.size() ? labels[original(vertex)] : "";
  }
  /// What else a user may call it: its label, and that label's first word. Both are empty without a label.
  [[nodiscard]] std::array<std::string, 2> aliases(Vertex vertex) const;
  /// The name and any label, for a message.
  [[nodiscard]] std::string described(Vertex vertex) const;
  [[nodiscard]] Ports ports_of(std::size_t link) const { return ports.empty() ? Ports() : ports[link]; }
  /// A host has that of its switch.
  [[nodiscard]] Vertex grid_position(Vertex vertex) const;
  /// The first side of the grid along which a link's ends differ, or the number of sides if none does.
  [[nodiscard]] std::size_t grid_side(const Link& link) const;
  /// A switch inside a node is told by a name or label that starts with "nvswitch". Its links are NVLink.
  [[nodiscard]] bool is_nvswitch(Vertex vertex) const;
  [[nodiscard]] bool is_fabric_switch(Vertex vertex) const {
    return roles[vertex] == Role::network_switch && !is_nvswitch(vertex);
  }
  [[nodiscard]] bool is_nvlink(const Link& link) const { return is_nvswitch(link.a) || is_nvswitch(link.b); }
  [[nodiscard]] double total_capacity() const;
  /// The most capacity that any one endpoint's links have.
  [[nodiscard]] double endpoint_capacity() const;
  /// The same without NVLink, unless there is nothing else.
  [[nodiscard]] double injection_capacity() const;
};

/// Endpoints numbered from 0, then switches, and no links yet.
[[nodiscard]] Graph unlinked_graph(std::uint64_t endpoints, std::uint64_t switches = 0);

/// Keeps the links for which `keep(index)` holds.
template <class Keep>
void keep_links(Graph& graph, const Keep& keep) {
  std::size_t kept = 0;
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    if (!keep(i)) continue;
    if (!graph.ports.empty()) std::swap(graph.ports[kept], graph.ports[i]);
    if (!graph.latencies_s.empty()) graph.latencies_s[kept] = graph.latencies_s[i];
    graph.links[kept++] = graph.links[i];
  }
  graph.links.resize(kept);
  if (!graph.ports.empty()) graph.ports.resize(kept);
  if (!graph.latencies_s.empty()) graph.latencies_s.resize(kept);
}

/// By vertex: the first of those that it reaches over the links for which `joins(index)` holds.
[[nodiscard]] std::vector<Vertex> component_leaders(const Graph& graph, const std::function<bool(std::size_t)>& joins);

/// Refuses a graph past the limits or the machine's memory. Call it before building.
void check_graph_size(std::string_view what, double vertices, double links);

}  // namespace tailbound::graphs
