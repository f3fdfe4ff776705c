#pragma once

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "host/replay/task_graph.hpp"

namespace tailbound::replay {

/// The collectives of one group that some of its ranks are ready for, and others not yet.
class Meetings {
 public:
  /// One more rank is ready at that time. If it is the last of `ranks`, returns when they all are.
  [[nodiscard]] std::optional<double> arrive(std::uint32_t collective, double time_s, std::uint32_t ranks) {
    while (slot_of(collective).ready > 0 && slot_of(collective).collective != collective) grow();
    Meeting& meeting = slot_of(collective);
    meeting = {collective, meeting.ready + 1, meeting.ready == 0 ? time_s : std::max(time_s, meeting.latest_s)};
    if (meeting.ready < ranks) return std::nullopt;
    meeting.ready = 0;
    return meeting.latest_s;
  }

 private:
  struct Meeting {
    std::uint32_t collective = 0;
    std::uint32_t ready = 0;
    double latest_s = 0;
  };

  [[nodiscard]] Meeting& slot_of(std::uint32_t collective) { return slots_[collective & (slots_.size() - 1)]; }

  void grow() {
    for (const Meeting& meeting : std::exchange(slots_, std::vector<Meeting>(2 * slots_.size()))) {
      if (meeting.ready > 0) slot_of(meeting.collective) = meeting;
    }
  }

  std::vector<Meeting> slots_{1};
};

}  // namespace tailbound::replay
