#include <cmath>
#include <map>
#include <set>

#include "graphs/network_case.hpp"
#include "graphs/rank_order.hpp"
#include "host/traffic/formats/flow_files.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/text/columns.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound {
namespace {

/// Finds the ranks that a table names.
class RankNames {
 public:
  RankNames(const graphs::Graph& graph, std::uint32_t ranks) : ranks_(ranks) {
    for (const graphs::Vertex vertex : endpoints_in_rank_order(graph)) {
      const auto rank = static_cast<std::uint32_t>(names_.names().size());
      names_.add(graph.name(vertex));
      numbers_are_names_ = numbers_are_names_ || parse_number(graph.name(vertex)).has_value();
      for (const std::string& alias : graph.aliases(vertex)) {
        if (!alias.empty()) by_alias_[alias].insert(rank);
      }
    }
  }

  [[nodiscard]] bool has(std::string_view name) const { return names_.find(name).has_value(); }

  /// Refuses, with the file and line, a name that is no rank's or that several share.
  [[nodiscard]] std::uint32_t find(std::string_view name, const TextFile& file, std::size_t line) const {
    std::optional<double> rank = names_.find(name);
    if (!rank && !numbers_are_names_) rank = parse_number(name);
    if (const auto labelled = by_alias_.find(name); !rank && labelled != by_alias_.end()) {
      if (labelled->second.size() > 1)
        file.fault(line, "{} fits {} endpoints; give one's whole label or its name", in_quotes(name),
                   labelled->second.size());
      rank = *labelled->second.begin();
    }
    if (!rank || *rank < 0 || *rank >= ranks_ || *rank != std::floor(*rank))
      file.fault(line, "{} is not one of the {} endpoints", in_quotes(name), ranks_);
    return static_cast<std::uint32_t>(*rank);
  }

 private:
  std::uint32_t ranks_;
  NameIndex names_;
  bool numbers_are_names_ = false;  // if any name is a number, no number stands for a rank
  std::map<std::string, std::set<std::uint32_t>, std::less<>> by_alias_;
};

[[noreturn]] void refuse_missing_start(const TextFile& file, std::size_t line, std::size_t line_with_start) {
  file.fault(line, "this flow has no start, and that on line {} has one; give every flow a start, or none",
             line_with_start);
}

/// Without a header, first flows that lack their starts would pass for a title.
void refuse_narrow_first_row(const TableReader& table) {
  const TableLayout& layout = table.layout();
  Cells cells;
  for (Lines lines(table.file().text); lines.next() && lines.number() < layout.first_line;) {
    if (layout.split(lines.text(), cells) && cells.size() >= 3 && cells.size() < layout.columns.size() &&
        starts_as_number(cells[2]))
      refuse_missing_start(table.file(), lines.number(), layout.first_line);
  }
}

std::vector<Transfer> read_flow_table(const TextFile& text, const RankNames& names, Warnings& warnings) {
  TableReader table(text, warnings);
  ColumnFinder finder(table);
  const bool bare = !table.has_header() && table.columns().size() >= 3;
  const std::size_t source = bare ? 0 : finder.require({"source", {"source", "src", "from", "sender"}});
  const std::size_t destination =
      bare ? 1 : finder.require({"destination", {"destination", "dst", "dest", "to", "target", "receiver"}});
  const std::size_t bytes = bare ? 2 : finder.require({"size", {"bytes", "size"}, "", "", Unit::bytes});
  const auto start = bare && table.columns().size() > 3
                         ? 3
                         : finder.find({"start", {"start", "starttime", "begin", "time"}, "", "", Unit::seconds});
  const auto job = bare ? std::nullopt : finder.find({"job", {"job", "jobid", "jobname", "tenant"}});
  const auto priority = bare ? std::nullopt : finder.find({"class", {"class", "trafficclass", "priority", "prio"}});
  const auto name_in = [&](std::optional<std::size_t> column) {
    return std::string(column ? table.numbered_name(*column) : "");
  };
  const auto rank_in = [&](std::size_t column) {
    // A spreadsheet may have made 7.0 of 7.
    const bool as_written = names.has(table.text(column)) || !names.has(table.numbered_name(column));
    return names.find(as_written ? table.text(column) : table.numbered_name(column), text, table.line());
  };
  if (start) table.allow_outliers(*start);
  if (bare) refuse_narrow_first_row(table);
  std::vector<Transfer> flows;
  std::size_t line_with_start = 0;
  std::size_t line_without_start = 0;
  while (table.next()) {
    const auto start_s = start ? table.quantity(*start, Unit::seconds) : std::nullopt;
    (start_s ? line_with_start : line_without_start) = table.line();
    if (line_with_start > 0 && line_without_start > 0) refuse_missing_start(text, line_without_start, line_with_start);
    flows.push_back({rank_in(source), rank_in(destination), table.required(bytes, Unit::bytes), start_s.value_or(0),
                     name_in(job), traffic::class_named(name_in(priority))});
  }
  return flows;
}

}  // namespace

TransferList read_transfers(const InputFile& file, const Network& network, Context& context,
                            std::optional<std::int64_t> ranks) {
  const auto call = context.runtime().enter();
  check_field("ranks", ranks, domains::positive_count);
  Warnings& warnings = context.runtime().warnings();
  const auto drawn = case_of(network, graphs::Need::graph, context);
  const graphs::Graph& graph = drawn->built->cables;
  const std::int64_t endpoints = graph.count(graphs::Role::endpoint);
  const RankNames names(graph, std::min(ranks.value_or(endpoints), endpoints));
  const TextFile text = context.runtime().read(file);
  const auto rank_of = [&](std::string_view name, std::size_t line) { return names.find(name, text, line); };
  std::vector<Transfer> flows =
      traffic::is_connection_matrix(text) ? traffic::read_connection_matrix(text, endpoints, rank_of, warnings)
      : traffic::has_counted_flows(text)  ? traffic::read_counted_flows(text, rank_of, warnings)
                                          : read_flow_table(text, names, warnings);
  if (std::erase_if(flows, [](const Transfer& flow) { return flow.source == flow.destination; }) > 0)
    warnings.add("dropped-rows", text.name + ": dropped the flows from an endpoint to itself");
  if (flows.empty()) refuse("{}: the table has no flows", text.name);
  return {text.name, std::move(flows)};
}

}  // namespace tailbound
