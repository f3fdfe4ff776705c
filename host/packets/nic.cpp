#include "host/packets/nic.hpp"

namespace tailbound::packets {

void Nics::start(std::uint32_t number) {
  Sender& sender = state_.senders[number];
  sender.is_active = true;
  if (const auto make = state_.rules.control->make) sender.control = make(state_.rules.given, sender.line_Bps);
  for (const std::uint32_t port : ports_of(number)) {
    state_.records[port].flows.push_back({number});
    links_.port(port).has_flows = true;
  }
}

void Nics::retire(std::uint32_t number) {
  state_.senders[number].is_active = false;
  state_.senders[number].control.reset();
  for (const std::uint32_t port : ports_of(number)) {
    PortRecord& record = state_.records[port];
    const auto place = std::ranges::find(record.flows, number, &PortRecord::Flow::connection);
    if (static_cast<std::size_t>(place - record.flows.begin()) < record.next_flow) --record.next_flow;
    record.flows.erase(place);
    links_.port(port).has_flows = !record.flows.empty();
  }
}

void Nics::watch_for_loss(std::uint32_t number) {
  Sender& sender = state_.senders[number];
  if (sender.timeout_at == never) sender.timeout_at = links_.now() + Sender::retransmit_after;
  if (!std::exchange(sender.timer_is_set, true)) links_.set_alarm({sender.timeout_at, number});
}

void Nics::ring_alarm(std::uint32_t number) {
  Sender& sender = state_.senders[number];
  if (!std::exchange(sender.timer_is_set, false)) {
    start(number);
    return wake_ports_of(number);
  }
  if (!sender.is_active || sender.timeout_at == never) return;
  if (sender.timeout_at > links_.now()) return watch_for_loss(number);
  if (++sender.timeouts > Sender::most_timeouts) return retire(number);
  sender.timeout_at = never;
  sender.next = sender.acknowledged;
  wake_ports_of(number);
}

void Nics::release_ring_step(std::uint32_t arrived) {
  const std::uint32_t parts = state_.wiring.fabric.parts;
  const Connection& connection = state_.connections[arrived];
  std::uint32_t steps = connection.steps - 1;
  for (std::uint32_t part = 0; part < parts; ++part)
    steps = std::min(steps, state_.receivers[arrived - arrived % parts + part].expected / connection.packets_per_step);
  for (std::uint32_t fed = connection.feeds; fed < connection.feeds + parts; ++fed) {
    state_.senders[fed].released = (steps + 1) * connection.packets_per_step;
    wake_ports_of(fed);
  }
}

}  // namespace tailbound::packets
