#pragma once

#include <cstdint>
#include <vector>

namespace tailbound::kernels {

/// The most sources in one batch of the sweep.
inline constexpr std::uint32_t batch_sources = 1024;

/// An undirected graph as the sweep wants it: compressed rows, with each component's vertices numbered together.
struct SweepGraph {
  std::vector<std::uint32_t> offsets{0};  ///< the neighbours of v are [offsets[v], offsets[v + 1])
  std::vector<std::uint32_t> neighbours;
  std::vector<std::uint32_t> weights;           ///< the endpoints that a vertex stands for; 0 for a switch
  std::vector<std::uint32_t> component_starts;  ///< ascending, and then the number of vertices
  /// Empty unless the graph is bipartite; then the side of each vertex.
  std::vector<std::uint8_t> sides;
  std::uint32_t depth = 0;  ///< the most hops from the first vertex of a component to another

  [[nodiscard]] std::uint32_t vertices() const { return static_cast<std::uint32_t>(weights.size()); }

  /// The first levels from that many sources, in which pushing their bits along every walk is likely to touch far fewer
  /// rows than pulling over every link.
  [[nodiscard]] std::uint32_t sparse_levels(std::uint32_t sources) const {
    constexpr std::uint32_t most = 8;
    const auto arcs = static_cast<double>(neighbours.size());
    const double degree = arcs / vertices();
    std::uint32_t levels = 0;
    for (double pushes = sources * degree; levels < most && 3 * pushes <= arcs; pushes *= degree) ++levels;
    return levels;
  }
};

/// Distinct vertices to search from. Those of one component stand together, and in a bipartite graph all are on one
/// side.
struct Batch {
  const std::uint32_t* sources = nullptr;
  std::uint32_t count = 0;  ///< from 1 to `batch_sources`
};

}  // namespace tailbound::kernels
