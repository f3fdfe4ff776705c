#pragma once

// Any loop that can run for long calls `check_cancelled`. The means to cancel belongs to the thread and not to an
// argument, so that readers and graph algorithms need to know nothing of the call that they serve.

#include <cstdint>
#include <functional>

namespace tailbound {
inline namespace support {

/// While it lasts, `check_cancelled` on this thread asks `stop`. A null one suspends cancellation.
class CancellationScope {
 public:
  explicit CancellationScope(const std::function<bool()>* stop);
  ~CancellationScope();
  CancellationScope(const CancellationScope&) = delete;
  CancellationScope& operator=(const CancellationScope&) = delete;

  /// This thread's, to hand on to the threads that it starts.
  [[nodiscard]] static const std::function<bool()>* current();

 private:
  const std::function<bool()>* outer_;
};

/// Throws `Cancelled` if the running call has been asked to stop.
void check_cancelled();

/// The same for a loop of very short iterations, of which it checks one in 16,384.
inline void check_cancelled_at(std::uint64_t iteration) {
  if (iteration % 16384 == 16383) check_cancelled();
}

}  // namespace support
}  // namespace tailbound
