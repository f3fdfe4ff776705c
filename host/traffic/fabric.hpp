#pragma once

#include <span>
#include <string>
#include <vector>

#include "graphs/built_network.hpp"
#include "host/traffic/fair_share.hpp"
#include "host/traffic/pattern.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound::traffic {

/// A network with a job placed on it. Cable i is the directed links 2i, from its end a, and 2i + 1.
struct Fabric {
  struct Exit {
    graphs::Vertex head;
    graphs::Vertex collapsed_head;
    std::uint32_t link;
  };

  const graphs::BuiltNetwork& network;
  Routing routing;
  kernels::RandomStream stream;
  std::string name;
  std::vector<graphs::Vertex> hosts;   ///< by rank
  std::vector<std::uint32_t> offsets;  ///< the exits of v are [offsets[v], offsets[v + 1])
  std::vector<Exit> exits;

  /// Refuses more ranks than endpoints.
  Fabric(const graphs::BuiltNetwork& graph, Routing chosen, RankPlacement placement, double ranks,
         kernels::RandomStream random, std::string title);

  [[nodiscard]] std::uint32_t ranks() const { return hosts.size(); }
  [[nodiscard]] double capacity(std::uint32_t link) const { return network.cables.links[link / 2].capacity; }
};

/// Finds shortest paths. It is fastest if flows to one host, or to hosts with the same neighbours, come one after
/// another.
class Router {
 public:
  explicit Router(const Fabric& fabric) : fabric_(fabric), held_(fabric.network.cables.vertices()) {}

  /// The links that these flows cross, all bound for one rank, with the number of flows on each. A link may be listed
  /// more than once. Refuses a flow that cannot arrive.
  const Route& route(std::span<const Flow> flows);

 private:
  [[nodiscard]] std::uint32_t hops(graphs::Vertex vertex, graphs::Vertex collapsed) const;
  /// The exits of a vertex that lie on its shortest paths.
  const std::vector<const Fabric::Exit*>& next_hops(graphs::Vertex vertex);
  void hold(graphs::Vertex vertex, double amount);
  void spray();

  const Fabric& fabric_;
  graphs::Vertex destination_ = graphs::no_vertex;
  graphs::Search search_;
  std::vector<const Fabric::Exit*> next_;
  std::vector<double> held_;
  std::vector<std::vector<graphs::Vertex>> holders_;  // by their hops
  Route route_;
};

}  // namespace tailbound::traffic
