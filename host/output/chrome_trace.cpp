#include <cmath>
#include <utility>

#include "host/output/json.hpp"
#include "support/base/format.hpp"
#include "tailbound/timeline.hpp"

namespace tailbound {
namespace {

/// Perfetto counts whole nanoseconds. A duration is a difference of these, so that neighbours never seem to overlap.
double whole_nanoseconds(double seconds) { return std::round(seconds * 1e9); }

}  // namespace

std::string chrome_trace(const StepTimeline& timeline) {
  std::string text = R"({"displayTimeUnit":"ms","traceEvents":[)";
  const char* separator = "\n";
  const auto add = [&](const std::string& event) { text += std::exchange(separator, ",\n") + event; };
  // Perfetto keeps the id 0 for the kernel, and takes threads of one id for the same in any process.
  std::size_t process = 0;
  std::size_t thread = timeline.groups.size();
  for (const StepTimeline::Group& group : timeline.groups) {
    add(text_of(R"({{"ph":"M","name":"process_name","pid":{},"args":{{"name":{}}}}})", ++process,
                output::json_text(group.name)));
    for (const StepTimeline::Track& track : group.tracks) {
      add(text_of(R"({{"ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}}}})", process, ++thread,
                  output::json_text(track.name)));
      for (const StepTimeline::Event& event : track.events) {
        const double start = whole_nanoseconds(event.start_s);
        add(text_of(R"({{"ph":"X","name":{},"cat":{},"pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f}}})",
                    output::json_text(event.name), output::json_text(event.category), process, thread, start / 1000,
                    (whole_nanoseconds(event.end_s) - start) / 1000));
      }
    }
  }
  return text + "\n]}\n";
}

}  // namespace tailbound
