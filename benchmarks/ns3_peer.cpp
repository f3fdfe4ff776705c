// Plain forwarding in ns-3: a permutation of UDP packets on a fat tree, with a static route for each flow, and no
// acknowledgements, pauses or marks. Prints the packet-hops per second of the run, without its set-up, and fails unless
// every packet arrives. It is a program of its own, and links nothing of tailbound. Usage: ns3_peer K PACKETS

#include <ns3/applications-module.h>
#include <ns3/core-module.h>
#include <ns3/internet-module.h>
#include <ns3/point-to-point-module.h>

#include <cstdio>
#include <map>
#include <numeric>
#include <random>

#include "support/base/stopwatch.hpp"

namespace {

/// Its nodes are the hosts, and then the edge, aggregation and core switches.
class FatTree {
 public:
  explicit FatTree(unsigned k) : half_(k / 2), edges_(k * half_), hosts_(edges_ * half_) {
    nodes_.Create(hosts_ + 2 * edges_ + half_ * half_);
    ns3::InternetStackHelper stack;
    stack.SetRoutingHelper(routing_);
    stack.SetIpv6StackInstall(false);
    stack.Install(nodes_);
    cables_.SetDeviceAttribute("DataRate", ns3::StringValue("100Gbps"));
    cables_.SetChannelAttribute("Delay", ns3::StringValue("1us"));
    cables_.SetQueue("ns3::DropTailQueue", "MaxSize", ns3::StringValue("1000000p"));
    cables_.DisableFlowControl();
    for (unsigned host = 0; host < hosts_; ++host) {
      const unsigned up = host % half_;
      const unsigned across = host / half_ % half_;
      join(host, edge_of(host));
      join(edge_of(host), aggregation_of(host, up));
      join(aggregation_of(host, across), core(across, up));
    }
  }

  [[nodiscard]] unsigned hosts() const { return hosts_; }
  [[nodiscard]] ns3::Ptr<ns3::Node> node(unsigned number) const { return nodes_.Get(number); }
  [[nodiscard]] ns3::Ipv4Address address(unsigned host) const { return ends_.at({host, edge_of(host)}).address; }

  /// Picks a shortest path at random, and returns its hops.
  unsigned route(unsigned from, unsigned to, std::mt19937& random) {
    const unsigned plane = random() % half_;
    std::vector<unsigned> path{from, edge_of(from), aggregation_of(from, plane)};
    if (path.back() != aggregation_of(to, plane))
      path.insert(path.end(), {core(plane, random() % half_), aggregation_of(to, plane)});
    path.insert(path.end(), {edge_of(to), to});
    if (edge_of(from) == edge_of(to)) path = {from, edge_of(to), to};
    for (std::size_t i = 0; i + 1 < path.size(); ++i) {
      routing_.GetStaticRouting(node(path[i])->GetObject<ns3::Ipv4>())
          ->AddHostRouteTo(address(to), ends_.at({path[i + 1], path[i]}).address,
                           ends_.at({path[i], path[i + 1]}).interface);
    }
    return path.size() - 1;
  }

 private:
  struct End {
    ns3::Ipv4Address address;
    std::uint32_t interface;
  };

  [[nodiscard]] unsigned edge_of(unsigned host) const { return hosts_ + host / half_; }
  [[nodiscard]] unsigned aggregation_of(unsigned host, unsigned plane) const {
    return hosts_ + edges_ + host / (half_ * half_) * half_ + plane;
  }
  [[nodiscard]] unsigned core(unsigned plane, unsigned place) const {
    return hosts_ + 2 * edges_ + plane * half_ + place;
  }

  void join(unsigned a, unsigned b) {
    const ns3::Ipv4InterfaceContainer ends = addresses_.Assign(cables_.Install(node(a), node(b)));
    addresses_.NewNetwork();
    ends_[{a, b}] = {ends.GetAddress(0), ends.Get(0).second};
    ends_[{b, a}] = {ends.GetAddress(1), ends.Get(1).second};
  }

  unsigned half_, edges_, hosts_;
  ns3::NodeContainer nodes_;
  ns3::Ipv4StaticRoutingHelper routing_;
  ns3::PointToPointHelper cables_;
  ns3::Ipv4AddressHelper addresses_{"10.0.0.0", "255.255.255.252"};
  std::map<std::pair<unsigned, unsigned>, End> ends_;
};

}  // namespace

int main(int argc, char** argv) {
  constexpr unsigned payload_bytes = 1000;
  constexpr std::uint16_t port = 9;
  if (argc != 3) return 2;
  const auto packets = static_cast<unsigned>(std::atoi(argv[2]));
  FatTree tree(std::atoi(argv[1]));
  std::mt19937 random(1);
  std::vector<unsigned> order(tree.hosts());
  std::iota(order.begin(), order.end(), 0);
  std::shuffle(order.begin(), order.end(), random);
  ns3::ApplicationContainer sinks;
  double packet_hops = 0;
  for (unsigned i = 0; i < tree.hosts(); ++i) {
    const unsigned to = order[(i + 1) % tree.hosts()];
    packet_hops += 1.0 * packets * tree.route(order[i], to, random);
    ns3::UdpClientHelper sender(tree.address(to), port);
    sender.SetAttribute("MaxPackets", ns3::UintegerValue(packets));
    sender.SetAttribute("Interval", ns3::StringValue("84ns"));
    sender.SetAttribute("PacketSize", ns3::UintegerValue(payload_bytes));
    sender.Install(tree.node(order[i]));
    sinks.Add(ns3::UdpServerHelper(port).Install(tree.node(to)));
  }
  // The nodes start up at time 0, which is set-up too.
  ns3::Simulator::Stop(ns3::NanoSeconds(1));
  ns3::Simulator::Run();
  const tailbound::Stopwatch watch;
  ns3::Simulator::Run();
  std::printf("%.0f\n", packet_hops / watch.elapsed_s());
  bool all_arrived = true;
  for (unsigned i = 0; i < sinks.GetN(); ++i)
    all_arrived = all_arrived && ns3::DynamicCast<ns3::UdpServer>(sinks.Get(i))->GetReceived() == packets;
  ns3::Simulator::Destroy();
  return all_arrived ? 0 : 1;
}
