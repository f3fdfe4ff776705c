#pragma once

#include <string>
#include <vector>

#include "host/logs/log_model.hpp"

namespace tailbound::logs {

/// The steps, from `first` to before `end`, that a rank spent in a group.
struct Stay {
  std::size_t rank = 0;
  std::size_t first = 0;
  std::size_t end = 0;
};

/// A rank, host, rack or stage.
struct Group {
  std::string name;
  std::vector<Stay> stays{};
  double factor = 1;  ///< the mean of its stays'
  std::size_t worst_rank = 0;
  double worst_factor = 0;
  std::size_t suspects = 0;  ///< that are in it at the end of the log
};

struct Groups {
  std::string kind;          ///< such as "host"
  std::vector<Group> all{};  ///< in the order of their first ranks, and then the hosts that ranks have left
  std::vector<std::size_t> of_rank{};
  std::vector<std::size_t> worst_first{};
};

/// Refuses a grouping that the model's layout lacks.
[[nodiscard]] Groups group_ranks(const LogModel& model, RankGrouping grouping);

[[nodiscard]] HeatMap heat_map_of(const LogModel& model, const Groups& groups);

}  // namespace tailbound::logs
