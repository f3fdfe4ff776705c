#pragma once

#include <string>
#include <vector>

#include "support/base/warnings.hpp"
#include "tailbound/logs.hpp"

namespace tailbound::logs {

/// Hosts, racks or stages. It is empty if they are not known.
struct Grouping {
  std::vector<std::string> names;  ///< in the order of their first ranks
  std::vector<std::size_t> of_rank;

  [[nodiscard]] bool empty() const { return names.empty(); }
  /// 0 if it is empty, as all ranks are then one group.
  [[nodiscard]] std::size_t group_of(std::size_t rank) const { return empty() ? 0 : of_rank[rank]; }
  /// The ranks of each group.
  [[nodiscard]] std::vector<std::vector<std::size_t>> members(std::size_t ranks) const;
};

struct Layout {
  Grouping hosts, racks, stages;
};

/// From what was given, or else from the log's columns. Refuses a layout that the log's ranks do not fit.
[[nodiscard]] Layout layout_of(const StepLog& log, const JobLayout& given, Warnings& warnings);

}  // namespace tailbound::logs
