#include "host/cli/command.hpp"
#include "tailbound/machine.hpp"

namespace tailbound::cli {

std::vector<Command> machine_commands() {
  return {{.name = "devices",
           .summary = "What was built in, what is usable, and why not",
           .examples = {"--format json"},
           .run = [](const RunOptions& /*options*/) { return devices(); }},
          {.name = "selfcheck",
           .summary = "Every usable back end against the scalar definition and exact answers",
           .examples = {"--backend cpu"},
           .heavy = true,
           .run = [](const RunOptions& options) { return selfcheck(options); }}};
}

}  // namespace tailbound::cli
