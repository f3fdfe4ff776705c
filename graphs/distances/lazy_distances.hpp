#pragma once

#include <vector>

#include "graphs/weighted_graph.hpp"

namespace tailbound::graphs {

/// The hops to one root, found only as far as they are asked for. A ball round the root grows a level at a time, and a
/// vertex outside it searches towards the ball. Whichever has cost less so far goes on, so one vertex costs two small
/// balls, and all of them together at most about twice a whole search.
class LazyDistances {
 public:
  static constexpr std::uint32_t unknown = Search::unreached;

  explicit LazyDistances(const WeightedGraph& graph)
      : graph_(graph),
        hops_(graph.vertices(), unknown),
        levels_(graph.vertices(), unknown),
        in_ball_(graph.vertices()) {}

  /// It keeps what it knows if the root is the same.
  void aim_at(Vertex root);
  /// `unknown` if there is no path. The hops of every vertex on its shortest paths are `known` from then on.
  [[nodiscard]] std::uint32_t find(Vertex vertex) {
    return hops_[vertex] != unknown ? hops_[vertex] : search_from(vertex);
  }
  [[nodiscard]] std::uint32_t known(Vertex vertex) const { return hops_[vertex]; }

 private:
  /// A breadth-first search, a level at a time.
  struct Front {
    std::vector<Vertex> order;
    std::size_t last_level = 0;  ///< where that starts in the order
    std::uint32_t radius = 0;
    std::size_t arcs = 0;  ///< out of the last level

    [[nodiscard]] bool has_ended() const { return last_level == order.size(); }
  };

  [[nodiscard]] std::uint32_t search_from(Vertex source);
  [[nodiscard]] Front started_at(Vertex vertex, Front spare) const;
  /// Adds the neighbours of the last level that `enter(vertex)` takes.
  template <class Enter>
  void grow(Front& front, const Enter& enter);
  void grow_ball();
  [[nodiscard]] bool fronts_meet() const;
  void label_way(std::uint32_t distance);

  const WeightedGraph& graph_;
  std::vector<std::uint32_t> hops_;
  std::vector<std::uint32_t> levels_;  // from the source
  std::vector<std::uint8_t> in_ball_;
  Front ball_, source_;
  std::vector<Vertex> labelled_;  // outside the ball
  std::size_t source_arcs_ = 0;   // that sources have searched since the ball last grew
};

}  // namespace tailbound::graphs
