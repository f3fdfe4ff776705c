#include "host/packets/links.hpp"

namespace tailbound::packets {

void Links::prefetch(std::uint32_t partition, const Mail& mail) const {
  for_each_flagged(state_.wiring.partitions[partition], busy_, mail.ports.data(), [&](std::uint32_t number) {
    const PortState& own = ports_[number];
    own.queued_bytes > 0 ? state_.channels[number].queue.prefetch() : __builtin_prefetch(&state_.channels[number]);
    __builtin_prefetch(&own.latency);
    __builtin_prefetch(&own.lane.out.packet());
    if (state_.rules.flow_control == FlowControl::trim) state_.records[number].express.prefetch();
    if (own.lane.in.passed != state_.announced[number].load(std::memory_order_relaxed)) own.lane.in.block->prefetch();
  });
}

void Links::open(std::uint32_t partition, Mail& mail, Time start, Time end) {
  const Wiring::Partition& range = state_.wiring.partitions[partition];
  partition_ = partition;
  first_ = range.first_port;
  count_ = range.end_port - first_;
  alarm_source_ = (state_.credits.empty() ? 2 : 3) * count_;
  agenda_.open(alarm_source_ + (range.has_ranks ? 1 : 0), start, end);
  if (range.has_ranks) agenda_.put(alarm_source_, next_alarm());
  for_each_flagged(range, busy_, mail.ports.data(), [&](std::uint32_t number) {
    const std::uint32_t place = number - first_;
    busy_[number] = Flag::on;
    mail.ports[number] = Flag::off;
    PortState& own = ports_[number];
    const auto take_in = [&](Lane& lane, std::size_t announcement) {
      // It may also learn of packets sent in this window, which arrive after it.
      if (own.peer_partition != partition) lane.known = state_.announced[announcement].load(std::memory_order_acquire);
      lane.in.prefetch_ahead(lane.known);
      return expect_arrival(lane, own.node);
    };
    if (own.queued_bytes > 0) state_.channels[number].queue.prefetch_ahead();
    agenda_.put(place, own.wake_at);
    agenda_.put(count_ + place, take_in(own.lane, number));
    if (!state_.credits.empty())
      agenda_.put(2 * count_ + place, take_in(state_.credits[number].lane, state_.ports.size() + number));
  });
  agenda_.build();
}

Time Links::close(Mail& mail) {
  Time due = next_alarm();
  for_each_flagged(state_.wiring.partitions[partition_], busy_, busy_, [&](std::uint32_t number) {
    PortState& own = ports_[number];
    Time next = own.wake_at;
    const auto announce = [&](Lane& lane, std::size_t announcement) {
      next = std::min(next, lane.next_arrival());
      if (own.peer_partition == partition_ || lane.announced == lane.out.passed) return;
      lane.announced = lane.out.passed;
      state_.announced[announcement].store(lane.announced, std::memory_order_release);
      mail.post(own.peer, own.peer_partition);
      mailed_ = true;
    };
    announce(own.lane, own.peer);
    if (!state_.credits.empty()) announce(state_.credits[number].lane, state_.ports.size() + own.peer);
    busy_[number] = next != never || own.queued_bytes > 0 ? Flag::on : Flag::off;
    due = std::min(due, next);
  });
  return due;
}

Time Links::next_alarm() const {
  const auto& alarms = state_.alarms[partition_];
  return alarms.empty() ? never : alarms.top().time;
}

std::uint32_t Links::take_alarm() {
  auto& alarms = state_.alarms[partition_];
  const std::uint32_t connection = alarms.top().connection;
  alarms.pop();
  agenda_.set(alarm_source_, next_alarm());
  return connection;
}

void Links::set_alarm(const Alarm& alarm) {
  state_.alarms[partition_].push(alarm);
  agenda_.set(alarm_source_, next_alarm());
}

}  // namespace tailbound::packets
