#include "host/packets/nic.hpp"

namespace tailbound::packets {

void Nics::list_outlets(std::uint32_t number) {
  const Sender& sender = state_.senders[number];
  const std::uint32_t traffic_class = state_.connections[number].traffic_class;
  for (std::uint32_t outlet = sender.first_outlet; outlet < sender.end_outlet; ++outlet) {
    if (std::exchange(state_.outlets[outlet].is_listed, true)) continue;
    const std::uint32_t port = state_.outlets[outlet].port;
    state_.turns[state_.place_of(port, traffic_class)].join(outlet, state_.outlets);
    links_.channel(port, traffic_class).has_flows = true;
    links_.wake(port, traffic_class);
  }
}

void Nics::start(std::uint32_t number) {
  Sender& sender = state_.senders[number];
  sender.is_active = true;
  if (const auto make = state_.rules.control->make) sender.control = make(state_.rules, sender.line_Bps);
  if (state_.rules.answers_each_packet) sender.ledger = std::make_unique<Ledger>();
  list_outlets(number);
}

void Nics::retire(std::uint32_t number) {
  state_.senders[number].is_active = false;
  state_.senders[number].control.reset();
  state_.senders[number].ledger.reset();
}

void Nics::watch_for_loss(std::uint32_t number) {
  Sender& sender = state_.senders[number];
  if (sender.timeout_at == never) sender.timeout_at = links_.now() + Sender::retransmit_after;
  if (!std::exchange(sender.timer_is_set, true)) links_.set_alarm({sender.timeout_at, number});
}

void Nics::ring_alarm(std::uint32_t number) {
  Sender& sender = state_.senders[number];
  if (!std::exchange(sender.timer_is_set, false)) return start(number);
  if (!sender.is_active || sender.timeout_at == never) return;
  if (sender.timeout_at > links_.now()) return watch_for_loss(number);
  if (++sender.timeouts > Sender::most_timeouts) return retire(number);
  sender.time_out(state_.connections[number], state_.rules, links_.now());
  list_outlets(number);
}

void Nics::release_ring_step(std::uint32_t arrived) {
  const std::uint32_t parts = state_.wiring.fabric.parts;
  const Connection& connection = state_.connections[arrived];
  std::uint32_t steps = connection.steps - 1;
  for (std::uint32_t part = 0; part < parts; ++part)
    steps = std::min(steps, state_.receivers[arrived - arrived % parts + part].expected / connection.packets_per_step);
  for (std::uint32_t fed = connection.feeds; fed < connection.feeds + parts; ++fed) {
    state_.senders[fed].released = (steps + 1) * connection.packets_per_step;
    list_outlets(fed);
  }
}

}  // namespace tailbound::packets
