#pragma once

#include <chrono>

namespace tailbound {
inline namespace support {

/// Runs from when it is made.
class Stopwatch {
 public:
  [[nodiscard]] double elapsed_s() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - began_).count();
  }

 private:
  std::chrono::steady_clock::time_point began_ = std::chrono::steady_clock::now();
};

}  // namespace support
}  // namespace tailbound
