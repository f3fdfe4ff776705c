#include "support/base/cancellation.hpp"

#include <utility>

#include "tailbound/errors.hpp"

namespace tailbound {
inline namespace support {
namespace {

thread_local const std::function<bool()>* current_stop = nullptr;

}  // namespace

CancellationScope::CancellationScope(const std::function<bool()>* stop) : outer_(std::exchange(current_stop, stop)) {}

CancellationScope::~CancellationScope() { current_stop = outer_; }

const std::function<bool()>* CancellationScope::current() { return current_stop; }

void check_cancelled() {
  if (current_stop != nullptr && (*current_stop)()) throw Cancelled("stopped");
}

}  // namespace support
}  // namespace tailbound
