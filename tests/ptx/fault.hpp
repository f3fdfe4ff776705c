#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>

namespace tailbound::ptx {

/// A mistake in the emulated program, or something in it that the emulator does not know.
struct Fault : std::runtime_error {
  using std::runtime_error::runtime_error;

  /// For a race, the instruction that made the earlier access.
  std::optional<std::uint32_t> earlier_pc;
};

}  // namespace tailbound::ptx
