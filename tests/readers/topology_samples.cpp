#include <algorithm>
#include <set>
#include <stdexcept>

#include "graphs/formats/formats.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "tests/readers/readers.hpp"

namespace tailbound::readers {
namespace {

using graphs::Graph;
using graphs::Link;
using graphs::Role;
using graphs::Vertex;

/// Hosts on leaves, and every leaf on every spine. Hosts come first, and a link's second end is the higher one.
Graph some_fabric(Dice& dice, bool unequal) {
  const Vertex leaves = dice.between(2, 3);
  const Vertex hosts = leaves * dice.between(2, 3);
  Graph graph = graphs::unlinked_graph(hosts, leaves + dice.between(1, 2));
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex)
    graph.names.push_back(text_of("{}{}", vertex < hosts ? "n" : "s", vertex));
  for (Vertex host = 0; host < hosts; ++host) graph.links.push_back({host, hosts + host % leaves});
  for (Vertex leaf = hosts; leaf < hosts + leaves; ++leaf) {
    for (Vertex spine = hosts + leaves; spine < graph.vertices(); ++spine) {
      for (int copy = unequal ? dice.between(1, 2) : 1; copy > 0; --copy)
        graph.links.push_back({leaf, spine, unequal ? dice.between(1, 2) : 1.0});
    }
  }
  return graph;
}

/// The links in an order of their own. A node goes by its label's first word if it has one, and a switch has a star.
std::string picture_of(const Graph& graph) {
  const auto called = [&](Vertex vertex) {
    return (graph.label(vertex).empty() ? graph.name(vertex) : graph.aliases(vertex)[1]) +
           (graph.roles[vertex] == Role::endpoint ? "" : "*");
  };
  std::multiset<std::string> links;
  for (const Link& link : graph.links)
    links.insert(text_of("{}-{}:{:.6g}", std::min(called(link.a), called(link.b)),
                         std::max(called(link.a), called(link.b)), link.capacity));
  return text_of("{} nodes, {}", graph.vertices(), join({links.begin(), links.end()}, " "));
}

std::string read_graph_back(const InputFile& file) {
  Warnings warnings;
  const Graph graph = graphs::read_graph(decode_text(file.path, *file.contents), warnings);
  for (const Link& link : graph.links) {
    if (link.a == link.b || std::max(link.a, link.b) >= graph.vertices() || !(link.capacity > 0))
      throw std::logic_error("a reader made a link that cannot be");
  }
  return picture_of(graph);
}

bool is_host(const Graph& graph, Vertex vertex) { return graph.roles[vertex] == Role::endpoint; }

/// The text of each node, and then of each link, which a directed graph has both ways.
template <class Node, class Edge>
std::string nodes_and_edges(const Graph& graph, bool directed, const Node& node, const Edge& edge) {
  std::string text;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex)
    text += node(vertex, is_host(graph, vertex) ? "host" : "switch");
  for (const Link& link : graph.links)
    text += edge(link.a, link.b, link.capacity) + (directed ? edge(link.b, link.a, link.capacity) : "");
  return text;
}

Sample write_foreign_dot(Dice& dice) {
  const Graph graph = some_fabric(dice, true);
  const bool directed = dice.flip();
  const char* key = dice.pick({"role", "type", "Type"});
  const char* unit = dice.pick({"", "00Gbps", "00 Gb/s"});
  const auto node = [&](Vertex vertex, const char* role) {
    return text_of("subgraph cluster_{0} {{ node [{1}={0}] {2} }}\n", role, key, graph.name(vertex));
  };
  const auto edge = [&](Vertex a, Vertex b, double capacity) {
    return text_of("{} {} \"{}\":p [capacity=\"{}{}\"]; // a cable\n", graph.name(a), directed ? "->" : "--",
                   graph.name(b), number_text(capacity), unit);
  };
  return {text_of("{} {{ node [capacity=9]\n{}}}\n", directed ? "digraph" : "Graph x",
                  nodes_and_edges(graph, directed, node, edge)),
          picture_of(graph)};
}

Sample write_foreign_graphml(Dice& dice) {
  const Graph graph = some_fabric(dice, true);
  const bool directed = dice.flip();
  const auto node = [&](Vertex vertex, const char* role) {
    const std::string text = text_of("<node id='{}'><data key='t'>{}</data></node>\n", graph.name(vertex), role);
    return dice.flip() ? text : text_of("<node id='box{}'><graph>{}</graph></node>\n", vertex, text);
  };
  const auto edge = [&](Vertex a, Vertex b, double capacity) {
    return text_of("<edge source='{}' target='{}'><data key='{}'>{}</data></edge>\n", graph.name(a), graph.name(b),
                   dice.pick({"c", "d"}), capacity);
  };
  return {
      text_of("<graphml><key id='t' for='node' attr.name='type'/><key id='c' for='edge' attr.name='capacity'/>\n"
              "<key id='d' for='edge' attr.name='capacity'/><graph edgedefault='{}directed'>\n{}</graph></graphml>\n",
              directed ? "" : "un", nodes_and_edges(graph, directed, node, edge)),
      picture_of(graph)};
}

Sample write_gml(Dice& dice) {
  const Graph graph = some_fabric(dice, true);
  const bool directed = dice.flip();
  const char* gap = dice.pick({" ", "\n"});
  const auto node = [&](Vertex vertex, const char* role) {
    return text_of("node{0}[{0}id {1}{0}label \"{2}\"{0}type \"{3}\"{0}graphics [ x -1.5 fill \"#ff]\" ]{0}]\n", gap,
                   vertex + 5, graph.name(vertex), role);
  };
  const auto edge = [&](Vertex a, Vertex b, double capacity) {
    return text_of("edge{0}[{0}source {1}{0}target {2}{0}capacity {3}{0}]\n", gap, a + 5, b + 5, capacity);
  };
  return {text_of("{}graph{}[\ndirected {}\n{}]\n", dice.pick({"", "Creator \"a tool\"\n"}), gap, directed ? 1 : 0,
                  nodes_and_edges(graph, directed, node, edge)),
          picture_of(graph)};
}

/// A cable as one of its ends sees it.
struct Port {
  int number;
  Vertex peer;
  int peer_number;
  bool fast;
};

/// `record(vertex)` starts a node's text, and `line(vertex, port)` adds to it.
template <class Record, class Line>
Sample write_infiniband(const Graph& graph, const Record& record, const Line& line) {
  std::vector<std::vector<Port>> ports(graph.vertices());
  for (const Link& link : graph.links) {
    const auto at_a = static_cast<int>(ports[link.a].size() + 1);
    const auto at_b = static_cast<int>(ports[link.b].size() + 1);
    ports[link.a].push_back({at_a, link.b, at_b, link.capacity > 1});
    ports[link.b].push_back({at_b, link.a, at_a, link.capacity > 1});
  }
  std::string text;
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    text += record(vertex);
    for (const Port& port : ports[vertex]) text += line(vertex, port);
  }
  return {text, picture_of(graph)};
}

std::string guid_of(Vertex vertex) { return text_of("{:016x}", 0x2c9030000 + vertex); }

Sample write_ibnetdiscover(Dice& dice) {
  const Graph graph = some_fabric(dice, true);
  const auto id = [&](Vertex vertex) {
    return text_of("\"{}-{}\"", is_host(graph, vertex) ? 'H' : 'S', guid_of(vertex));
  };
  return write_infiniband(
      graph,
      [&](Vertex vertex) {
        return text_of("\nvendid=0x2c9\n{}\t36 {}\t# \"{} HCA-1\"\n", is_host(graph, vertex) ? "Ca" : "Switch",
                       id(vertex), graph.name(vertex));
      },
      [&](Vertex /*vertex*/, const Port& port) {
        return text_of("[{}]\t{}[{}]\t# \"{}\" lid 4 4x{}\n", port.number, id(port.peer), port.peer_number,
                       graph.name(port.peer), port.fast ? "HDR" : "EDR");
      });
}

Sample write_ib_ports(Dice& dice) {
  const Graph graph = some_fabric(dice, true);
  const auto end = [&](Vertex vertex, int port) {
    return text_of("{} {:5} {:2} 0x{}", is_host(graph, vertex) ? "CA" : "SW", vertex + 1, port, guid_of(vertex));
  };
  return write_infiniband(
      graph,
      [&](Vertex vertex) {
        return is_host(graph, vertex) ? "" : text_of("{} 4x SDR      '{}'\n", end(vertex, 33), graph.name(vertex));
      },
      [&](Vertex vertex, const Port& port) {
        return text_of("{} 4x {} - {} ( '{} - x' - '{} - x' )\n", end(vertex, port.number), port.fast ? "HDR" : "EDR",
                       end(port.peer, port.peer_number), graph.name(vertex), graph.name(port.peer));
      });
}

Sample write_iblinkinfo(Dice& dice) {
  const Graph graph = some_fabric(dice, true);
  const bool one_line = dice.flip();
  const auto record = [&](Vertex vertex) {
    if (one_line || is_host(graph, vertex)) return one_line ? "" : text_of("CA: {} HCA-1:\n", graph.name(vertex));
    return text_of("Switch: 0x{} {}:\n   {}   33[  ] ==(       Down/ Polling)==>     [  ] \"\" ( )\n", guid_of(vertex),
                   graph.name(vertex), vertex + 1);
  };
  return write_infiniband(graph, record, [&](Vertex vertex, const Port& port) {
    const std::string owner = one_line                 ? text_of("0x{} \"  {}\"", guid_of(vertex), graph.name(vertex))
                              : is_host(graph, vertex) ? "0x" + guid_of(vertex)
                                                       : "";
    return text_of("{}  {}  {}[  ] ==( 4X {} Gbps Active/  LinkUp)==>  {}  {}  {}[  ] \"{}\" ( )\n", owner, vertex + 1,
                   port.number, port.fast ? "53.125" : "25.78125", one_line ? "0x" + guid_of(port.peer) : "",
                   port.peer + 1, port.peer_number, graph.name(port.peer));
  });
}

Sample write_slurm(Dice& dice, bool yaml) {
  const Graph graph = some_fabric(dice, false);
  const Vertex hosts = graph.count(Role::endpoint);
  const bool lists_levels = dice.flip();
  std::string text =
      yaml ? "---\n- topology: groups\n  block: {block_sizes: [4]}\n- topology: main\n  tree:\n    switches:\n" : "";
  for (Vertex parent = graph.vertices(); parent-- > hosts;) {
    std::vector<std::string> below;
    for (const Link& link : graph.links) {
      if (link.b == parent) below.push_back(std::to_string(link.a));
    }
    const bool is_leaf = std::stoul(below.front()) < hosts;
    const std::string list = text_of("{}[{}]", is_leaf ? 'n' : 's', join(below, ","));
    text += yaml ? text_of("      - switch: s{}\n        {}: {}\n", parent, is_leaf ? "nodes" : "children", list)
            : lists_levels ? text_of("SwitchName=s{} Level={} Nodes={}\n", parent, is_leaf ? 0 : 1,
                                     is_leaf ? list : text_of("n[0-{}]", hosts - 1))
                           : text_of("{}=s{} {}={} # a switch\n", dice.pick({"SwitchName", "switchname"}), parent,
                                     is_leaf ? "Nodes" : "Switches", list);
  }
  return {text, picture_of(graph)};
}

Sample write_matrix_market(Dice& dice) {
  Graph graph = some_fabric(dice, false);
  std::ranges::fill(graph.roles, Role::endpoint);
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) graph.names[vertex] = std::to_string(vertex + 1);
  std::string text = text_of("%%MatrixMarket matrix coordinate pattern symmetric\n{0} {0} {1}\n", graph.vertices(),
                             graph.links.size());
  for (const Link& link : graph.links) text += text_of("{} {}\n", link.b + 1, link.a + 1);
  return {text, picture_of(graph)};
}

/// What the product writes itself. A fabric has hosts that forward if they are linked to each other too.
Sample write_as(const std::string& format, Dice& dice) {
  Graph graph = some_fabric(dice, format != "anynet");
  const Vertex hosts = graph.count(Role::endpoint);
  for (Vertex vertex = 0; format == "anynet" && vertex < graph.vertices(); ++vertex)
    graph.names[vertex] = vertex < hosts ? std::to_string(vertex) : text_of("router{}", vertex - hosts);
  if (format != "anynet") {
    graph.names[0] = dice.pick({"NA", "(0, 1)", "(a", "007", "a \"b\"", "#1", "source", "%"});
    graph.links[1] = dice.flip() ? graph.links[1] : Link{0, 1};
  }
  Warnings warnings;
  return {graphs::format_to_write(format, "").write(graph, warnings), picture_of(graph)};
}

}  // namespace

std::vector<Reader> topology_readers() {
  std::vector<Reader> all{{"dot", write_foreign_dot},
                          {"graphml", write_foreign_graphml},
                          {"gml", write_gml},
                          {"ibnetdiscover", write_ibnetdiscover},
                          {"ib_ports", write_ib_ports},
                          {"iblinkinfo", write_iblinkinfo},
                          {"slurm", [](Dice& dice) { return write_slurm(dice, false); }},
                          {"slurm_yaml", [](Dice& dice) { return write_slurm(dice, true); }},
                          {"matrix_market", write_matrix_market}};
  for (const std::string format : {"edges", "metis", "simai", "anynet", "dot", "graphml"})
    all.push_back({.name = "own_" + format,
                   .write = [format](Dice& dice) { return write_as(format, dice); },
                   .blank_lines_count = format == "metis"});
  for (Reader& reader : all) reader.read = read_graph_back;
  return all;
}

}  // namespace tailbound::readers
