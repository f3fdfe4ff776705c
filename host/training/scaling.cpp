#include "host/training/scaling.hpp"

#include <cmath>
#include <limits>

#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/text/columns.hpp"

namespace tailbound::training {
namespace {

constexpr double unbounded = std::numeric_limits<double>::infinity();
/// So that an exact tie is not lost to rounding.
constexpr double slack = 1e-12;

}  // namespace

double ScalingLaw::efficiency(double ranks) const {
  return weak ? 1 - serial + serial / ranks : 1 / (ranks * (serial + comm) + 1 - serial);
}

double ScalingLaw::max_speedup() const { return weak && serial < 1 ? unbounded : 1 / (serial + comm); }

double ScalingLaw::max_ranks(double target_efficiency) const {
  const double target = target_efficiency * (1 - slack);
  if (weak ? target <= 1 - serial : serial + comm == 0) return unbounded;
  return std::floor(weak ? serial / (target - 1 + serial) : (1 / target - 1 + serial) / (serial + comm));
}

std::vector<RunGroup> read_runs(const ScalingRequest& request, std::vector<std::string>& warnings) {
  const TextFile file = read_text_file(request.file);
  TableReader table(file, warnings);
  ColumnFinder finder(table);
  std::vector<std::size_t> by;
  for (const std::string_view name : split(request.by, ',')) {
    if (!name.empty()) by.push_back(finder.require({"group", {}, "--by", std::string(name)}));
  }
  const bool rates = !request.rate_column.empty();
  Wanted measure = rates ? Wanted{"rate", {}, "--rate-column", request.rate_column} : wanted_time(request.time_column);
  if (!rates) measure.flag += ", or a throughput with --rate-column";
  const std::size_t value_column = finder.require(measure);
  const std::size_t ranks_column = finder.require(wanted_ranks(request.rank_column));

  std::vector<RunGroup> groups;
  NameIndex keys;
  while (table.next()) {
    const auto value = table.quantity(value_column, measure.unit);
    if (!value) {
      warnings.push_back(text_of("{}:{}: skipped a run without a {}", file.name, table.line(), measure.what));
      continue;
    }
    const double ranks = table.required(ranks_column, Unit::count);
    if (*value == 0 || ranks < 1 || ranks != std::floor(ranks)) {
      file.fault(table.line(), "a run needs a whole number of ranks and a {} above 0, and has {} and {}", measure.what,
                 number_text(ranks), number_text(*value));
    }
    Row labels;
    std::string key;
    for (const std::size_t column : by) {
      labels.push_back({table.columns()[column], std::string(table.label(column))});
      (key += table.label(column)) += '\n';
    }
    const std::size_t group = keys.add(key);
    if (group == groups.size()) groups.push_back({labels, {}});
    groups[group].values_by_ranks[ranks].push_back(*value);
  }
  if (groups.empty()) refuse("{}: the table has no runs", file.name);
  return groups;
}

const char* scaling_regime(double speedup, double efficiency, std::optional<double> before) {
  if (before && speedup < *before * (1 - slack)) return "rollover";
  if (efficiency > 1.05 * (1 + slack)) return "super-linear";
  if (efficiency >= 0.95 * (1 - slack)) return "ideal";
  return before && speedup < 1.1 * *before * (1 - slack) ? "plateau" : "sub-linear";
}

RelativeFit::Terms scaling_terms(double ranks) { return {1 / ranks, 1, std::log2(ranks)}; }

}  // namespace tailbound::training
