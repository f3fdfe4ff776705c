#include "host/packets/deadlock.hpp"

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::packets {

std::vector<std::string> find_deadlock(const State& state) {
  // A port is held back by the packets that it has sent and that are still at the far end. Those are in the queues of
  // ports that are held back too, so following them leads round a cycle.
  std::vector<std::uint32_t> waits_for(state.ports.size(), nowhere);
  std::uint32_t port = nowhere;
  for (std::uint32_t output = 0; output < state.ports.size(); ++output) {
    state.ports[output].queue.for_each([&](const Packet& packet) {
      if (packet.stamp == nowhere) return;
      waits_for[state.ports[packet.stamp].peer] = output;
      port = std::min(port, output);
    });
  }
  std::vector<bool> passed(state.ports.size());
  for (; port != nowhere && !passed[port]; port = waits_for[port]) passed[port] = true;
  std::vector<std::uint32_t> cycle;
  for (; port != nowhere && passed[port]; port = waits_for[port]) {
    passed[port] = false;
    cycle.push_back(state.ports[port].node);
  }
  std::rotate(cycle.begin(), std::ranges::min_element(cycle), cycle.end());
  std::vector<std::string> names(cycle.size());
  std::ranges::transform(cycle, names.begin(), [&](std::uint32_t node) { return state.wiring.name(node); });
  return names;
}

std::string why_stuck(const std::vector<std::string>& cycle) {
  if (cycle.empty()) return text_of("a sender gave up after {} timeouts in a row", Sender::most_timeouts);
  return text_of("deadlock in the cycle {} -> {}, where each node waits for room in the next", join(cycle, " -> "),
                 cycle.front());
}

}  // namespace tailbound::packets
