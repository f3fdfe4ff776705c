#include <cmath>

#include "kernels/engine.hpp"
#include "support/base/name_index.hpp"
#include "support/text/columns.hpp"
#include "tailbound/speedup.hpp"

namespace tailbound {

std::vector<ScalingRuns> read_runs(const InputFile& file, Context& context, const RunColumns& columns) {
  const auto call = context.engine().enter();
  Warnings& warnings = context.engine().warnings();
  const bool rates = !columns.rate_column.empty();
  if (rates && !columns.time_column.empty()) refuse("`rate_column` and `time_column` do not go together; give one");
  const TextFile text = read_text_file(file);
  TableReader table(text, warnings);
  ColumnFinder finder(table);
  std::vector<std::size_t> by;
  for (const std::string& name : columns.by)
    by.push_back(finder.require({.what = "group", .settled_by = mention("by"), .chosen = name}));
  Wanted measure = wanted_time(columns.time_column);
  measure.settled_by += text_of(", or a throughput with `rate_column`");
  if (rates) measure = {.what = "rate", .settled_by = mention("rate_column"), .chosen = columns.rate_column};
  const std::size_t value_column = finder.require(measure);
  const std::size_t ranks_column = finder.require(wanted_ranks(columns.rank_column));

  std::vector<ScalingRuns> groups;
  NameIndex keys;
  while (table.next()) {
    const auto value = table.quantity(value_column, measure.unit);
    if (!value) {
      warnings.add("dropped-rows", text_of("{}:{}: skipped a run without a {}", text.name, table.line(), measure.what));
      continue;
    }
    const double ranks = table.required(ranks_column, Unit::count);
    if (*value == 0 || ranks < 1 || ranks != std::floor(ranks)) {
      text.fault(table.line(), "a run needs a whole number of ranks and a {} above 0, and has {} and {}", measure.what,
                 number_text(ranks), number_text(*value));
    }
    ScalingRuns series{.name = text.name, .rates = rates};
    std::string key;
    for (const std::size_t column : by) {
      series.group.emplace_back(table.columns()[column], table.label(column));
      key += series.group.back().second + '\n';
    }
    const std::size_t group = keys.add(key);
    if (group == groups.size()) groups.push_back(std::move(series));
    groups[group].runs.push_back({ranks, *value});
  }
  if (groups.empty()) refuse("{}: the table has no runs", text.name);
  return groups;
}

}  // namespace tailbound
