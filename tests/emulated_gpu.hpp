#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "tests/helpers.hpp"

namespace tailbound {

/// Runs the built programs on the PTX emulator, and skips where they were built without CUDA.
class EmulatedGpu : public testing::Test {
 protected:
  void SetUp() override;

  /// A line of the emulator's log; see tests/ptx/machine.hpp.
  struct Event {
    std::string kind;
    int device = 0;
    std::string name;
    std::uint64_t threads = 0;  ///< of a whole launch
    std::uint64_t bytes = 0;
    std::uint64_t instructions = 0;
  };

  struct Emulated : Sandbox::Result {
    std::vector<Event> events;

    [[nodiscard]] std::uint64_t count(const std::string& kind) const;
    [[nodiscard]] std::uint64_t bytes(const std::string& kind) const;
    /// The most threads in a launch of a kernel.
    [[nodiscard]] std::uint64_t widest(const std::string& kernel) const;
    /// Launches of a kernel on one device.
    [[nodiscard]] std::uint64_t launches(const std::string& kernel, int device) const;
  };

  /// `command` may start with variables that describe the machine.
  [[nodiscard]] Emulated emulate(const std::string& command) const;
  /// Of `tailbound ARGUMENTS --backend cuda`, which must succeed.
  [[nodiscard]] Emulated on_cuda(const std::string& arguments, const std::string& machine = "") const;
  /// The rows of `tailbound ARGUMENTS --backend cpu`, which must succeed.
  [[nodiscard]] std::string cpu_rows(const std::string& arguments) const;

  /// The code that the emulator runs.
  [[nodiscard]] static std::string ptx_file();

  Sandbox box;
};

}  // namespace tailbound
