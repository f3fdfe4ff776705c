#pragma once

// A switch's shared buffer. A packet is charged to the port and the channel by which it came in, until it starts to
// leave.

#include <algorithm>

#include "host/packets/wiring.hpp"

namespace tailbound::packets {

/// What one channel of an input port holds of the buffer under PFC.
struct InputUse {
  std::int64_t bytes = 0;  ///< in its reserve and in the pool
  std::int64_t headroom_bytes = 0;
};

class Buffer {
 public:
  static constexpr std::int64_t reserve_bytes = 4096;

  Buffer() = default;
  /// Refuses a buffer too small for the node's ports.
  Buffer(const Wiring& wiring, std::uint32_t node, const Rules& rules);

  /// Under credits, what each channel of each input has. Under trimming, what each output has, if a buffer was given.
  [[nodiscard]] std::int64_t share() const { return free_bytes_; }

  // Without flow control.

  /// False if the packet does not fit.
  [[nodiscard]] bool admit(std::int64_t bytes) {
    if (bytes > free_bytes_) return false;
    free_bytes_ -= bytes;
    return true;
  }
  void release(std::int64_t bytes) { free_bytes_ += bytes; }

  // Under PFC.

  /// Returns whether the input is to be paused.
  [[nodiscard]] bool charge(InputUse& input, std::int64_t bytes) {
    const std::int64_t before = in_pool(input);
    (input.bytes + bytes > reserve_bytes + threshold() ? input.headroom_bytes : input.bytes) += bytes;
    free_bytes_ -= in_pool(input) - before;
    return input.headroom_bytes > 0 || in_pool(input) >= std::max<std::int64_t>(threshold(), 1);
  }
  void discharge(InputUse& input, std::int64_t bytes) {
    const std::int64_t before = in_pool(input);
    const std::int64_t from_headroom = std::min(input.headroom_bytes, bytes);
    input.headroom_bytes -= from_headroom;
    input.bytes -= bytes - from_headroom;
    free_bytes_ += before - in_pool(input);
  }
  [[nodiscard]] bool may_resume(const InputUse& input) const {
    constexpr std::int64_t resume_margin = 3072;
    return input.headroom_bytes == 0 && (in_pool(input) == 0 || in_pool(input) + resume_margin <= threshold());
  }

 private:
  [[nodiscard]] static std::int64_t in_pool(const InputUse& input) {
    return std::max<std::int64_t>(input.bytes - reserve_bytes, 0);
  }
  [[nodiscard]] std::int64_t threshold() const { return free_bytes_ >> 3; }

  std::int64_t free_bytes_ = 0;  // under PFC, of the pool
};

}  // namespace tailbound::packets
