#pragma once

// A command as data: its flags fill a request, and one library function answers it.

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "tailbound/barrier.hpp"
#include "tailbound/topology.hpp"

namespace tailbound::cli {

/// A name without dashes is a positional argument. A flag that fills a vector may be repeated.
struct Flag {
  std::string name;
  std::variant<std::string*, std::vector<std::string>*, bool*> target;
  std::string value;  ///< what the help calls its value
  std::string help;
};

using Flags = std::vector<Flag>;

[[nodiscard]] inline Flags operator+(Flags first, const Flags& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Command {
  std::string name;
  std::string summary;
  std::vector<std::string> examples;  ///< each without the program's and the command's names
  Flags flags;
  bool heavy = false;      ///< it takes --backend, --threads and the like
  bool resumable = false;  ///< it takes --checkpoint
  /// Owns what the flags point to.
  std::function<Report(const RunOptions& options)> run;
};

// The flags that several commands share.

[[nodiscard]] Flags noise_flags(BarrierRequest& request);
[[nodiscard]] Flags column_flags(std::string& rank_column, std::string& time_column);
[[nodiscard]] Flags damage_flags(Networks& networks);
[[nodiscard]] Flags policy_flags(std::string& routing, std::string& placement);

[[nodiscard]] std::vector<Command> cost_commands();
[[nodiscard]] std::vector<Command> straggler_commands();
[[nodiscard]] std::vector<Command> topology_commands();
[[nodiscard]] std::vector<Command> machine_commands();

}  // namespace tailbound::cli
