#include <algorithm>
#include <unordered_set>

#include "graphs/formats/formats.hpp"
#include "graphs/layout.hpp"
#include "graphs/network_case.hpp"
#include "graphs/rank_order.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"
#include "tailbound/network.hpp"

namespace tailbound {
namespace {

void check_amount(const char* parameter, FailureAmount amount) {
  check_field(parameter, amount.value, amount.is_share ? domains::share : domains::count);
}

/// The nodes of a list, all of them endpoints so far.
graphs::Graph nodes_of(const CableList& list) {
  check_field("nodes", list.nodes, domains::count);
  std::int64_t highest = std::max(list.nodes, std::ssize(list.names)) - 1;
  const auto take = [&](std::int64_t node) {
    if (node < 0) refuse("{}: the node {} is below 0", list.name, node);
    highest = std::max(highest, node);
  };
  for (const Cable& cable : list.cables) {
    take(cable.a);
    take(cable.b);
  }
  for (const std::int64_t node : list.switches) take(node);
  for (const std::int64_t node : list.idle) take(node);
  if (highest < 0) refuse("{}: it has no nodes or links", list.name);
  graphs::check_graph_size(list.name, static_cast<double>(highest) + 1, static_cast<double>(list.cables.size()));
  if (!list.names.empty() && std::ssize(list.names) <= highest)
    refuse("{}: it has {} names for {} nodes", list.name, list.names.size(), highest + 1);
  std::unordered_set<std::string_view> seen;
  for (const std::string& name : list.names) {
    check_cancelled_at(seen.size());
    if (!seen.insert(name).second) refuse("{}: two nodes are named {}", list.name, in_quotes(name));
  }
  graphs::Graph graph = graphs::unlinked_graph(highest + 1);
  graph.names = list.names;
  return graph;
}

void warn_of_radix(const NetworkSummary& network, Warnings& warnings) {
  constexpr double largest_real_radix = 512;
  if (network.radix <= largest_real_radix) return;
  warnings.add("large-radix",
               text_of("{}: its radix is {}, and a switch of more than {} ports would be a fabric itself", network.name,
                       number_text(network.radix.value_or(0)), number_text(largest_real_radix)));
}

}  // namespace

Network::Network() : Network(graphs::NetworkDefinition()) {}

Network::Network(graphs::NetworkDefinition definition)
    : definition_(std::make_shared<const graphs::NetworkDefinition>(std::move(definition))) {}

Network Network::from_spec(const std::string& spec) {
  std::vector<graphs::Topology> all = graphs::expand_spec(spec);
  if (all.size() > 1) refuse("{} names {} networks, and a Network is one", in_quotes(spec), all.size());
  return graphs::network_of(std::move(all.front()));
}

Network Network::hypercube(int dimensions) { return from_spec(text_of("hypercube:{}", dimensions)); }

Network Network::torus(const std::vector<std::int64_t>& sides) {
  std::string spec = "torus:";
  for (const std::int64_t side : sides) spec += text_of("{}{}", spec.back() == ':' ? "" : "x", side);
  return from_spec(spec);
}

Network Network::family(const std::string& name, const std::vector<Setting>& settings) {
  std::string spec = name + ':';
  for (const Setting& setting : settings)
    spec += text_of("{}{}={}", spec.back() == ':' ? "" : ",", setting.key, setting.value);
  return from_spec(spec);
}

Network Network::from_cables(const CableList& list, Context& context) {
  const auto call = context.runtime().enter();
  constexpr Domain capacities{.low = 1e-15, .high = 1e15};
  check_field("unit", list.unit_Bps, domains::rate);
  graphs::Graph graph = nodes_of(list);
  graph.unit_Bps = list.unit_Bps.value_or(0);
  for (const std::int64_t node : list.switches) graph.roles[node] = graphs::Role::network_switch;
  for (const std::int64_t node : list.idle) graph.roles[node] = graphs::Role::idle_host;
  if (graph.count(graphs::Role::endpoint) == 0) refuse("{}: all its nodes are switches or idle", list.name);
  const std::string what = list.name + ", a link's capacity";
  for (const Cable& cable : list.cables) {
    check_cancelled_at(graph.links.size());
    check_quantity(what, cable.capacity, capacities);
    if (cable.a != cable.b)
      graph.links.push_back(
          {static_cast<graphs::Vertex>(cable.a), static_cast<graphs::Vertex>(cable.b), cable.capacity});
  }
  if (const std::size_t loops = list.cables.size() - graph.links.size(); loops > 0)
    context.runtime().warnings().add(
        "dropped-rows", text_of("{}: dropped {}", list.name, counted(static_cast<double>(loops), "self-loop")));
  return graphs::network_of(graphs::topology_of(list.name, std::move(graph)));
}

Network Network::read(const InputFile& file, Context& context, const std::string& format) {
  const auto call = context.runtime().enter();
  const TextFile text = context.runtime().read(file);
  return graphs::network_of(
      graphs::topology_of(text.name, graphs::read_graph(text, context.runtime().warnings(), format)));
}

Network Network::with_endpoints(const std::string& host_list) const {
  graphs::NetworkDefinition changed = *definition_;
  changed.endpoints = host_list;
  return Network(changed);
}

Network Network::without_cable(const std::string& a, const std::string& b) const {
  graphs::NetworkDefinition changed = *definition_;
  changed.removed_cables.push_back({a, b});
  return Network(changed);
}

Network Network::without_nodes(const std::string& host_list) const {
  graphs::NetworkDefinition changed = *definition_;
  changed.removed = host_list;
  return Network(changed);
}

Network Network::with_failed_nodes(FailureAmount amount) const {
  check_amount("fail_nodes", amount);
  graphs::NetworkDefinition changed = *definition_;
  changed.failing_nodes = amount;
  return Network(changed);
}

Network Network::with_failed_links(FailureAmount amount) const {
  check_amount("fail_links", amount);
  graphs::NetworkDefinition changed = *definition_;
  changed.failing_links = amount;
  return Network(changed);
}

Network Network::with_host_forwarding(bool allowed) const {
  graphs::NetworkDefinition changed = *definition_;
  changed.hosts_forward = allowed;
  return Network(changed);
}

Network Network::trial(std::int64_t number) const {
  check_field("trial", number, domains::positive_count);
  graphs::NetworkDefinition changed = *definition_;
  changed.trial = number;
  return Network(changed);
}

std::string Network::name() const { return definition_->topology ? definition_->topology->name : ""; }

NetworkSummary summarise(const Network& network, Context& context) {
  const auto call = context.runtime().enter();
  const auto drawn = case_of(network, graphs::Need::formulas_if_any, context);
  warn_of_radix(drawn->summary, context.runtime().warnings());
  return drawn->summary;
}

NetworkPicture picture_of(const Network& network, Context& context) {
  const auto call = context.runtime().enter();
  graphs::check_drawable(summarise(network, context));
  return lay_out(case_of(network, graphs::Need::graph, context)->built->cables);
}

std::string write_network(const Network& network, const std::string& format, Context& context) {
  const auto call = context.runtime().enter();
  if (format.empty()) refuse("`format` is missing");
  const graphs::FileFormat& chosen = graphs::format_to_write(format, "");
  graphs::check_buildable(network, graphs::Need::graph);
  const graphs::Topology& size = *network.definition().topology;
  require_memory(text_of("{} as {}", size.name, chosen.name), (size.vertices + size.links) * chosen.bytes_to_write);
  const auto drawn = case_of(network, graphs::Need::graph, context);
  Warnings& warnings = context.runtime().warnings();
  if (!drawn->built->cables.latencies_s.empty() && std::string_view(chosen.name) != "simai")
    warnings.add("lossy-format", "only SimAI's format holds the links' latencies, so they are left out");
  const graphs::Graph& cables = drawn->built->cables;
  if (std::ranges::is_sorted(endpoints_in_rank_order(cables))) return chosen.write(cables, warnings);
  return chosen.write(numbered_by_rank(cables), warnings);
}

}  // namespace tailbound
