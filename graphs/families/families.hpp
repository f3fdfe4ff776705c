#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "graphs/topology.hpp"
#include "support/text/spec.hpp"

namespace tailbound::graphs {

/// A family of networks. A new one is a file in this folder and a row of the table in families.cpp.
struct Family {
  std::string name;
  std::string example;  ///< of what follows the colon
  std::function<std::vector<Topology>(const std::string& name, std::string_view settings)> read;
  bool has_channels = true;  ///< see `Topology::has_channels`
};

[[nodiscard]] const std::vector<Family>& families();

/// The most nodes that a formula takes, which keeps every bound within a double.
inline constexpr double most_formula_vertices = 0x1p256;

/// Refuses more than that.
void check_formula_size(const std::string& name, double vertices);

/// Labels the next `count` switches of a graph: leaf0, leaf1 and so on, for the `stem` "leaf".
void label_switches(Graph& graph, const std::string& stem, Vertex count);

/// Links each of `count_a` vertices to each of `count_b` others.
void link_all(Graph& graph, Vertex first_a, Vertex count_a, Vertex first_b, Vertex count_b);

/// Makes the routers switches, and hangs `each` endpoints on every one of the first `leaves`.
[[nodiscard]] Graph with_hosts(const Graph& routers, Vertex leaves, Vertex each);

/// The same for all the nodes of a topology, with its formulas if it has any.
[[nodiscard]] Topology with_hosts(const Topology& routers, std::uint64_t each);

/// A graph of routers with this mean degree, which are the endpoints unless the setting `p` gives them that many each.
[[nodiscard]] Topology of_routers(const std::string& name, double routers, double degree, const Settings& settings,
                                  const std::function<Graph(kernels::RandomStream)>& build);

// Each makes the topology for one combination of its settings, whose spec is `name`.

[[nodiscard]] Topology complete_tree(const std::string& name, const Settings& settings);
[[nodiscard]] Topology twisted_torus(const std::string& name, const std::vector<std::uint64_t>& sides);
[[nodiscard]] Topology fat_tree(const std::string& name, const Settings& settings);
[[nodiscard]] Topology leaf_spine(const std::string& name, const Settings& settings);
[[nodiscard]] Topology pod_clos(const std::string& name, const Settings& settings);
[[nodiscard]] Topology rail_fabric(const std::string& name, const Settings& settings);
[[nodiscard]] Topology dragonfly(const std::string& name, const Settings& settings);
[[nodiscard]] Topology dragonfly_plus(const std::string& name, const Settings& settings);
[[nodiscard]] Topology polar_fly(const std::string& name, const Settings& settings);
[[nodiscard]] Topology slim_fly(const std::string& name, const Settings& settings);
[[nodiscard]] Topology jellyfish(const std::string& name, const Settings& settings);

}  // namespace tailbound::graphs
