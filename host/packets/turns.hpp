#pragma once

#include <functional>
#include <queue>
#include <utility>
#include <vector>

#include "host/packets/packet.hpp"

namespace tailbound::packets {

/// A connection at one of the ports that it may send by.
struct Outlet {
  std::uint32_t connection;
  std::uint32_t port;
  std::int64_t sent = 0;           ///< packets
  std::uint32_t behind = nowhere;  ///< the next in its port's line
  bool is_listed = false;          ///< in that line, or waiting to join it
};

/// The outlets of one port that may have something to send: a line, and those that their pacing keeps out of it.
class Turns {
 public:
  [[nodiscard]] bool empty() const { return first_ == nowhere && paced_.empty(); }
  /// `nowhere` if the line is empty.
  [[nodiscard]] std::uint32_t first() const { return first_; }
  [[nodiscard]] Time next_paced() const { return paced_.empty() ? never : paced_.top().first; }

  void join(std::uint32_t outlet, std::vector<Outlet>& outlets) {
    outlets[outlet].behind = nowhere;
    (first_ == nowhere ? first_ : outlets[last_].behind) = outlet;
    last_ = outlet;
  }
  void drop_first(const std::vector<Outlet>& outlets) { first_ = outlets[first_].behind; }

  void join_at(Time time, std::uint32_t outlet) { paced_.emplace(time, outlet); }
  void admit_paced(Time now, std::vector<Outlet>& outlets) {
    for (; next_paced() <= now; paced_.pop()) join(paced_.top().second, outlets);
  }

 private:
  using Paced = std::pair<Time, std::uint32_t>;

  std::uint32_t first_ = nowhere, last_ = nowhere;
  std::priority_queue<Paced, std::vector<Paced>, std::greater<>> paced_;
};

}  // namespace tailbound::packets
