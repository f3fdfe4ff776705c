#pragma once

#include <cstdint>
#include <string>

namespace tailbound::ptx {

struct Planted {
  const std::uint32_t* in;
  std::uint32_t* out;
  /// Whether the kernel makes its mistake.
  bool wrong;
};

/// Launches a kernel of planted.cu by name, with a word of dynamic shared memory per thread.
void launch_planted(const std::string& name, std::uint32_t blocks, std::uint32_t threads, const Planted& arguments);

}  // namespace tailbound::ptx
