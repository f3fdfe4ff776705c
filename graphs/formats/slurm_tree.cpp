#include "graphs/formats/slurm_tree.hpp"

#include <algorithm>
#include <map>
#include <numeric>
#include <set>

#include "support/base/strings.hpp"
#include "support/text/host_list.hpp"

namespace tailbound::graphs {
namespace {

std::vector<Vertex> members_of(const SlurmSwitch& parent, bool of_switches, std::size_t switch_count,
                               GraphBuilder& builder) {
  const TextFile& file = builder.file();
  std::vector<Vertex> members;
  visit_hosts(text_of("{}:{}", file.name, parent.line), of_switches ? parent.switches : parent.nodes,
              [&](std::string_view name) {
                members.push_back(builder.node(name));
                if ((members.back() < switch_count) == of_switches) return;
                file.fault(parent.line, "{} {}", in_quotes(name),
                           of_switches ? "is not described as a switch" : "is a switch, and is listed among the nodes");
              });
  return members;
}

/// Where an upper switch lists only the nodes below it, it is linked to the highest switches whose nodes are all among
/// its own.
class ChildFinder {
 public:
  explicit ChildFinder(const std::vector<SlurmSwitch>& switches) : switches_(switches), nodes_of_(switches.size()) {}

  /// Switches must come from the lowest level up.
  void add(Vertex parent, const std::vector<Vertex>& nodes) {
    nodes_of_[parent] = {nodes.begin(), nodes.end()};
    for (const Vertex node : nodes_of_[parent]) above_[node].push_back(parent);
  }

  [[nodiscard]] std::vector<Vertex> children_of(Vertex parent) const {
    std::map<Vertex, std::size_t> shared;
    for (const Vertex node : nodes_of_[parent]) {
      for (const Vertex lower : above_.at(node)) {
        if (switches_[lower].level >= switches_[parent].level) break;
        ++shared[lower];
      }
    }
    std::map<Vertex, std::vector<Vertex>, std::greater<>> by_level;
    for (const auto& [lower, count] : shared) {
      if (count == nodes_of_[lower].size()) by_level[*switches_[lower].level].push_back(lower);
    }
    std::vector<Vertex> children;
    std::set<Vertex> left = nodes_of_[parent];
    for (const auto& [level, candidates] : by_level) {
      for (const Vertex lower : candidates) {
        if (std::ranges::any_of(nodes_of_[lower], [&](Vertex node) { return left.contains(node); }))
          children.push_back(lower);
      }
      for (const Vertex lower : candidates) {
        for (const Vertex node : nodes_of_[lower]) left.erase(node);
      }
    }
    children.insert(children.end(), left.begin(), left.end());
    return children;
  }

 private:
  const std::vector<SlurmSwitch>& switches_;
  std::vector<std::set<Vertex>> nodes_of_;
  std::map<Vertex, std::vector<Vertex>> above_;  // by node
};

void check_tree_size(const std::vector<SlurmSwitch>& switches, const TextFile& file) {
  double listed = 0;
  for (const SlurmSwitch& one : switches) {
    const std::string where = text_of("{}:{}", file.name, one.line);
    listed +=
        count_hosts(where, one.switches) + (one.level && !one.switches.empty() ? 0 : count_hosts(where, one.nodes));
    if (listed > 2 * most_hosts)
      file.fault(one.line, "the file makes more links than the limit of {}", number_text(2 * most_hosts));
  }
  check_graph_size(file.name, listed, listed);
}

}  // namespace

void refuse_slurm_plugin(const TextFile& file, std::size_t line, const std::string& plugin) {
  file.fault(line, "Slurm's {} plug-in describes no links; give the tree plug-in's file, or what ibnetdiscover prints",
             plugin);
}

void build_slurm_tree(const std::vector<SlurmSwitch>& switches, GraphBuilder& builder) {
  check_tree_size(switches, builder.file());
  for (const SlurmSwitch& one : switches) {
    if (one.name.empty() || builder.names().find(one.name))
      builder.file().fault(one.line, "the switch's name {} is missing or was given before", in_quotes(one.name));
    builder.node(one.name, Role::network_switch);
  }
  const auto lacks_children = [](const SlurmSwitch& one) { return one.level > 0U && one.switches.empty(); };
  ChildFinder finder(switches);
  if (std::ranges::any_of(switches, lacks_children)) {
    builder.warn("its upper switches list only nodes, so the switches under each are inferred from those");
    std::vector<Vertex> order(switches.size());
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](Vertex i) { return switches[i].level; });
    for (const Vertex i : order) {
      if (switches[i].level) finder.add(i, members_of(switches[i], false, switches.size(), builder));
    }
  }
  std::set<std::pair<Vertex, Vertex>> linked;
  for (Vertex parent = 0; parent < switches.size(); ++parent) {
    check_cancelled();
    const SlurmSwitch& one = switches[parent];
    const auto link_all = [&](const std::vector<Vertex>& children) {
      for (const Vertex child : children) {
        if (linked.insert(std::minmax(parent, child)).second) builder.link({child, parent}, one.line);
      }
    };
    if (lacks_children(one)) {
      link_all(finder.children_of(parent));
    } else if (!one.level || one.switches.empty()) {
      link_all(members_of(one, false, switches.size(), builder));
    }
    link_all(members_of(one, true, switches.size(), builder));
  }
  builder.warn(
      "Slurm's topology has no link counts, so one link is assumed wherever it joins two things; real uplinks are "
      "usually more");
}

}  // namespace tailbound::graphs
