#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tailbound {
inline namespace support {

struct ProgramResult {
  bool succeeded;
  std::string output;
  std::string errors;
};

/// Runs a program from the path, without a shell, and waits for it. Nothing if it cannot be started.
[[nodiscard]] std::optional<ProgramResult> run_program(std::vector<std::string> arguments, std::string_view input);

}  // namespace support
}  // namespace tailbound
