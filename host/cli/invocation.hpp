#pragma once

// What the main program and the experiments share: the hardware flags, running, and writing what comes out.

#include <functional>
#include <string>
#include <vector>

#include "host/cli/command.hpp"

namespace tailbound::cli {

class Invocation {
 public:
  Invocation(int argc, const char* const* argv) : arguments_(argv + 1, argv + argc) {}

  /// Without the program's name.
  [[nodiscard]] const std::vector<std::string>& arguments() const { return arguments_; }
  [[nodiscard]] Flags hardware_flags();

  /// Refuses a path at which `save` would fail.
  static void check_destination(const std::string& path);

  /// Runs a command with progress, and then prints its warnings and notes.
  [[nodiscard]] Report run(const Command& command);
  /// Writes the rows, and beside them the record of the run.
  void save(const Report& report, const std::string& path, Format format) const;

 private:
  std::vector<std::string> arguments_;
  std::string device_, threads_, seed_;
  RunOptions options_;
  double wall_s_ = 0;
};

/// Throws `RunError` if standard output cannot take it.
void print(const std::string& text);

/// The exit status of `body`. A failure is one line on standard error, and status 2 if the input is at fault or else 1.
[[nodiscard]] int guarded(const std::function<int()>& body);

}  // namespace tailbound::cli
