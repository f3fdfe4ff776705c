#include "host/commands/side_tables.hpp"

#include <algorithm>
#include <numeric>

#include "support/base/strings.hpp"
#include "support/text/atomic_file.hpp"
#include "support/text/cells.hpp"

namespace tailbound::commands {

SideTable::SideTable(std::string path) : path_(std::move(path)) {
  if (wanted()) check_writable(path_);
}

void SideTable::attach(Report& report) const {
  if (wanted())
    report.files.push_back({path_, render(table, lower(path_).ends_with(".json") ? Format::json : Format::csv)});
}

void list_links(const graphs::Graph& graph, const std::vector<double>& loads, const Row& which, Table& table) {
  std::vector<std::size_t> order(loads.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](std::size_t i) { return loads[i]; });
  for (const std::size_t i : order) {
    const graphs::Link& link = graph.links[i];
    Row row = which + Row{{"a", graph.name(link.a)},       {"a_port", graph.ports_of(i).a}, {"b", graph.name(link.b)},
                          {"b_port", graph.ports_of(i).b}, {"capacity", link.capacity},     {"load", loads[i]}};
    if (!graph.labels.empty()) row = row + Row{{"a_label", graph.label(link.a)}, {"b_label", graph.label(link.b)}};
    table.add(row);
  }
}

}  // namespace tailbound::commands
