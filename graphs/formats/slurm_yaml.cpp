// Slurm's topology.yaml.

#include <algorithm>
#include <array>
#include <iterator>

#include "graphs/formats/codecs.hpp"
#include "graphs/formats/slurm_tree.hpp"
#include "support/base/strings.hpp"
#include "support/text/document.hpp"

namespace tailbound::graphs {
namespace {

/// A host list, which may be written as a YAML list too.
std::string host_list_in(const Tree& value) {
  std::string list = value.text == "null" || value.text == "~" ? "" : value.text;
  for (const Tree& item : value.children) list += ',' + item.text;
  return list;
}

/// The cluster's default if that is a tree, and otherwise the first that is.
const Tree& chosen_topology(const std::vector<Tree>& topologies, GraphBuilder& builder) {
  const auto merit = [](const Tree& topology) {
    return std::pair(topology["tree"].present(), lower(topology["cluster_default"].text) == "true");
  };
  const Tree& chosen = *std::ranges::max_element(topologies, {}, merit);
  if (!chosen["tree"].present()) {
    for (const char* plugin : {"block", "ring", "torus3d", "flat"}) {
      if (chosen[plugin].present()) refuse_slurm_plugin(builder.file(), chosen.line, plugin);
    }
    builder.file().fault(chosen.line, "the topology {} has no tree of switches", in_quotes(chosen["topology"].text));
  }
  if (topologies.size() > 1)
    builder.warn(chosen.line,
                 text_of("took {}, of its {} topologies", in_quotes(chosen["topology"].text), topologies.size()));
  return chosen;
}

}  // namespace

bool is_slurm_yaml(const TextFile& file) {
  const auto has_key = [&](const char* key) { return contains(file.text, key); };
  for (WordLines lines(file); lines.next() && lines.number() < recognised_lines;) {
    const std::string_view line = trim(lines.text());
    if (line.find_first_of("-[") == 0 &&
        line.substr(std::min(line.find_first_not_of("-[{ "), line.size())).starts_with("topology:"))
      return true;
    if (line.starts_with("topology:") &&
        std::ranges::any_of(std::array{"switch:", "block:", "flat:", "ring:"}, has_key))
      return true;
  }
  return false;
}

void read_slurm_yaml(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  std::vector<Tree> topologies;
  for (Tree& document : read_yaml(file)) {
    if (document["topology"].present()) document = {.children = {document}};
    std::ranges::move(document.children, std::back_inserter(topologies));
  }
  if (topologies.empty()) refuse("{}: the file lists no topology", file.name);
  std::vector<SlurmSwitch> switches;
  for (const Tree& entry : chosen_topology(topologies, builder)["tree"]["switches"].children) {
    for (const Tree& member : entry.children) {
      if (!is_one_of(member.key, {"switch", "nodes", "children"}))
        file.fault(member.line, "the key {} is not known", in_quotes(member.key));
    }
    switches.push_back(
        {entry.line, entry["switch"].text, host_list_in(entry["nodes"]), host_list_in(entry["children"])});
  }
  build_slurm_tree(switches, builder);
}

}  // namespace tailbound::graphs
