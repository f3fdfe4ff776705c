#include "host/packets/deadlock.hpp"

namespace tailbound::packets {

std::vector<std::uint32_t> find_deadlock(const State& state) {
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
  return cycle;
}

}  // namespace tailbound::packets
