#pragma once

// What the programs and the experiments share: the hardware flags, running, and writing what comes out.

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "host/cli/command.hpp"
#include "tailbound/plot.hpp"

namespace tailbound::cli {

/// A cluster whose processes were started together, and end together.
class Launch : public Cluster {
 public:
  /// Among the processes on this machine.
  [[nodiscard]] virtual int local_rank() const = 0;
  [[nodiscard]] virtual int local_size() const = 0;
  /// This process's share of the cores that it may run on, where others may run on them too.
  [[nodiscard]] virtual int own_cores() const = 0;

  struct Ending {
    int status;   ///< of the first process that failed, or 0
    bool speaks;  ///< whether that is this one
  };
  /// Every process calls it once, last. After one has failed, `combine` throws on the others.
  virtual Ending conclude(int own_status) = 0;
};

class Invocation {
 public:
  Invocation(int argc, const char* const* argv, std::shared_ptr<Launch> launch = nullptr)
      : arguments_(argv + 1, argv + argc), launch_(std::move(launch)) {}

  /// Without the program's name.
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  /// Whether this is the process that prints and writes.
  [[nodiscard]] bool leads() const { return !launch_ || launch_->rank() == 0; }
  [[nodiscard]] Flags hardware_flags();
  [[nodiscard]] Flag checkpoint_flag();

  /// Refuses paths at which `save` or `save_plot` would fail. Either may be empty.
  void check_destinations(const std::string& rows, const std::string& plot) const;

  /// Runs a command with progress, and then writes its files and prints its warnings and notes.
  [[nodiscard]] Report run(const Command& command);
  /// Writes the rows, and beside them the record of the run.
  void save(const Report& report, const std::string& path, Format format) const;

 private:
  void settle_options();

  std::vector<std::string> arguments_;
  std::shared_ptr<Launch> launch_;
  std::string device_, threads_, seed_;
  RunOptions options_;
  double wall_s_ = 0;
};

/// In the format of the path's extension. Only warns if it cannot be drawn.
void save_plot(const Table& rows, const Plot& plot, const std::string& path);

/// Throws `RunError` if standard output cannot take it.
void print(const std::string& text);

/// The exit status of `body`. A failure is one line on standard error, and status 2 if the input is at fault or else 1.
[[nodiscard]] int guarded(Launch* launch, const std::function<int()>& body);

}  // namespace tailbound::cli
