#pragma once

#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tailbound {

/// What ran where, and when, in one step.
struct StepTimeline {
  struct Event {
    std::string name{};
    std::string category{};
    double start_s = 0;
    double end_s = 0;
  };
  /// Its events do not overlap.
  struct Track {
    std::string name{};
    std::vector<Event> events{};
  };
  struct Group {
    std::string name{};
    std::vector<Track> tracks{};
  };

  std::vector<Group> groups{};
};

/// In Chrome's trace event format, which Perfetto opens. A group is a process there, and a track is a thread.
[[nodiscard]] std::string chrome_trace(const StepTimeline& timeline);

}  // namespace tailbound
#pragma GCC visibility pop
