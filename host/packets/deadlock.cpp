#include "host/packets/deadlock.hpp"

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::packets {

std::vector<std::string> find_deadlock(const State& state) {
  // A channel is held back by the packets that it has sent and that are still at the far end. Those are in the queues
  // of channels that are held back too, so following them leads round a cycle.
  const std::size_t none = state.channels.size();
  std::vector<std::size_t> waits_for(none, none);
  std::size_t channel = none;
  for (std::size_t output = 0; output < none; ++output) {
    state.channels[output].queue.for_each([&](const Packet& packet) {
      if (packet.stamp == nowhere) return;
      const Inlet inlet = Inlet::of(packet);
      waits_for[state.place_of(state.ports[inlet.port].peer, inlet.channel)] = output;
      channel = std::min(channel, output);
    });
  }
  std::vector<bool> passed(none);
  for (; channel != none && !passed[channel]; channel = waits_for[channel]) passed[channel] = true;
  std::vector<std::uint32_t> cycle;
  for (; channel != none && passed[channel]; channel = waits_for[channel]) {
    passed[channel] = false;
    cycle.push_back(state.ports[channel % state.ports.size()].node);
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
