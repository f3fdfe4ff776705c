#pragma once

#include <string>
#include <vector>

#include "host/cli/invocation.hpp"

namespace tailbound::cli {

/// What sets `tailbound-mpi` apart from `tailbound`.
struct Program {
  std::string name = "tailbound";
  std::vector<Command> more_commands;
  std::shared_ptr<Launch> launch;
};

/// The whole of the program. Returns its exit status.
[[nodiscard]] int program_main(const Program& program, int argc, const char* const* argv);

}  // namespace tailbound::cli
