#pragma once

#include <span>
#include <string>
#include <vector>

#include "host/packets/settings.hpp"
#include "host/traffic/fabric.hpp"
#include "support/base/warnings.hpp"

namespace tailbound::packets {

/// A fabric as numbered nodes and ports, cut into partitions that no packet can cross within one window of time. The
/// nodes of a partition stand together, as do the ports of a node. Nothing in it changes during a run.
struct Wiring {
  struct Node {
    graphs::Vertex vertex;
    std::uint32_t first_port, end_port;
    std::uint32_t partition;
    bool forwards;  ///< and so has a buffer
  };
  struct Port {
    std::uint32_t node;
    std::uint32_t peer;  ///< the port at the other end of its cable
    std::uint32_t link;  ///< the fabric's directed link that leaves by it
    Time latency;
    double speed_Bps;

    [[nodiscard]] double picoseconds_per_byte() const { return picoseconds_per_second / speed_Bps; }
  };
  struct Partition {
    std::uint32_t first_port, end_port;
    bool has_ranks;
  };

  const traffic::Fabric& fabric;
  std::vector<Node> nodes;
  std::vector<Port> ports;
  std::vector<Partition> partitions;
  std::vector<std::uint32_t> node_of_vertex;
  std::vector<std::uint32_t> port_of_link;
  Time window;  ///< no link between two partitions has less latency

  /// Refuses a speed or a latency that it cannot simulate.
  Wiring(const traffic::Fabric& of, double bandwidth_Bps, const PacketSettings& settings);

  [[nodiscard]] std::uint32_t node_of_rank(std::uint32_t rank) const { return node_of_vertex[fabric.hosts[rank]]; }
  /// The node at the other end.
  [[nodiscard]] std::uint32_t neighbour(std::uint32_t port) const { return ports[ports[port].peer].node; }
  /// Whether the nodes at both ends forward.
  [[nodiscard]] bool is_inner(std::uint32_t port) const {
    return nodes[ports[port].node].forwards && nodes[neighbour(port)].forwards;
  }
  /// A GUID comes with its label.
  [[nodiscard]] std::string name(std::uint32_t node) const {
    const graphs::Graph& cables = fabric.network.cables;
    return cables.is_infiniband ? cables.described(nodes[node].vertex) : cables.name(nodes[node].vertex);
  }
};

void warn_of_unused_settings(const PacketSettings& settings, const traffic::Fabric& fabric, Warnings& warnings);

}  // namespace tailbound::packets
