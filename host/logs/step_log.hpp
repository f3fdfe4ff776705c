#pragma once

#include <cmath>
#include <string>
#include <vector>

namespace tailbound::logs {

/// The most cells, steps times ranks, in a log.
inline constexpr double most_cells = 1e9;

/// Each rank's time in each step. Steps and ranks are in the order of their numbers, or else of their first mention.
struct StepLog {
  std::string name;  ///< for messages
  std::vector<std::string> ranks;
  std::vector<std::string> hosts;  ///< by rank, or empty
  std::size_t steps = 0;
  std::vector<double> times_s;  ///< step by step; NaN where the log has none

  /// The times that one step or one rank has.
  [[nodiscard]] std::vector<double> of_step(std::size_t step) const;
  [[nodiscard]] std::vector<double> of_rank(std::size_t rank) const;
};

struct LogSource {
  std::vector<std::string> files;  ///< one, or one per rank
  std::string rank_column, step_column, time_column;
  std::size_t skip_steps = 0;
  std::string time_flag = "--time-column";  ///< for messages
};

/// Reads long, wide and JSON Lines logs. Every step and every rank of the result has a time.
[[nodiscard]] StepLog read_step_log(const LogSource& source, std::vector<std::string>& warnings);

}  // namespace tailbound::logs
