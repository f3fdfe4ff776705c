#pragma once

#include <string>
#include <vector>

#include "tailbound/run.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Each field is spelled as the flag of that name is (docs/reference.md), and an empty one is a flag left out.
struct DiagnoseRequest {
  std::vector<std::string> files{};  ///< one step log, or one for each rank
  std::string skip_steps{};
  bool by_rank = false;  ///< a row for each rank, in place of the summary
  bool by_host = false;
  std::string restart{};  ///< what a restart costs: "10min"
  std::string rank_column{};
  std::string step_column{};
  std::string time_column{};
  std::string tp{}, pp{};
  std::string ranks_per_node{}, ranks_per_rack{};
  std::string last{};
  bool by_rack = false;
  bool by_stage = false;
};

/// What stragglers cost in a log of step times, and which ranks or hosts are to blame. Throws `InputError`.
[[nodiscard]] Report diagnose(const DiagnoseRequest& request);

}  // namespace tailbound
#pragma GCC visibility pop
