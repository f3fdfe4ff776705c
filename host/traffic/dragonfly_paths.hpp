#pragma once

#include <span>
#include <vector>

#include "host/traffic/shortest_paths.hpp"

namespace tailbound::traffic {

/// The cables of a dragonfly, by the groups and routers that they join.
class DragonflyLinks {
 public:
  struct Global {
    Vertex from, to;
    std::uint32_t link;
  };
  static constexpr std::uint32_t no_link = ~0U;

  explicit DragonflyLinks(const Fabric& fabric);

  [[nodiscard]] std::uint32_t groups() const { return groups_; }
  [[nodiscard]] std::uint32_t group_of(Vertex vertex) const { return group_of_[vertex]; }
  [[nodiscard]] std::span<const Global> between(std::uint32_t from, std::uint32_t to) const;
  /// Between two routers of a group; `no_link` if it has failed.
  [[nodiscard]] std::uint32_t local(Vertex from, Vertex to) const {
    return locals_[rows_[from] + to - firsts_[group_of(to)]];
  }
  /// Whether a router has that cable of its group, or a link to the router that has.
  [[nodiscard]] bool is_near(Vertex router, const Global& cable) const {
    return cable.from == router || local(router, cable.from) != no_link;
  }
  /// The routers are all the vertices from this one on.
  [[nodiscard]] Vertex first_router() const { return first_router_; }
  /// Whether any two groups have several.
  [[nodiscard]] bool has_parallel_cables() const {
    return std::ranges::adjacent_find(pair_offsets_, [](auto first, auto end) { return end > first + 1; }) !=
           pair_offsets_.end();
  }

 private:
  Vertex first_router_;
  std::uint32_t groups_;
  std::vector<std::uint32_t> group_of_;
  std::vector<Vertex> firsts_;  // each group's first router
  std::vector<std::size_t> rows_;
  std::vector<std::uint32_t> locals_;
  std::vector<std::uint32_t> pair_offsets_;
  std::vector<Global> globals_;
};

/// Local, global, local: traffic splits evenly over the cables between two groups. Where failures leave no such path,
/// it takes the shortest ones.
class DragonflyPaths {
 public:
  DragonflyPaths(const Fabric& fabric, const DragonflyLinks& links, ShortestPaths& shortest)
      : fabric_(fabric),
        links_(links),
        shortest_(shortest),
        at_router_(fabric.network.cables.vertices()),
        from_group_(links.groups()) {}

  /// Takes traffic from a host for `deliver`. Under Valiant's routing, most of it is already at its way-points.
  void send(Vertex host, double amount, Route& route);
  /// Brings it all into the group of the hosts that the shortest paths aim at, and holds it there.
  void deliver(Vertex destination, Route& route);
  /// The first leg of Valiant's routing: from a host into every other group.
  void scatter(Vertex host, double amount, Route& route);

 private:
  void put(Vertex router, double amount);
  /// The share of a group's traffic that has no way-point, or whose way-point no cable leads to.
  [[nodiscard]] double direct_share(std::uint32_t group);

  const Fabric& fabric_;
  const DragonflyLinks& links_;
  ShortestPaths& shortest_;
  std::vector<double> at_router_;
  std::vector<Vertex> routers_;  // that have some
  std::vector<double> from_group_;
  std::vector<double> direct_shares_;
};

}  // namespace tailbound::traffic
