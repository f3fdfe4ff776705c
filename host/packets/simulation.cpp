// A conservative parallel simulation by windows of time (Nicol, "The cost of conservative synchronization in parallel
// discrete event simulations", JACM 1993). A packet takes at least a window to reach another partition, so each
// partition can run through a whole window by itself. Its events then come from a few sorted sources, and not from one
// heap of the whole fabric, and threads can share the partitions without changing any result.

#include "host/packets/simulation.hpp"

#include "support/base/cancellation.hpp"

namespace tailbound::packets {

Simulation::Simulation(State& state, int threads)
    : state_(state),
      due_(state.wiring.partitions.size(), never),
      recorded_bytes_(state.ports.size()),
      tallies_(threads) {
  for (int thread = 0; thread < threads; ++thread) workers_.emplace_back(state);
  constexpr std::size_t most_samples_in_all = 2'000'000;
  samples_ = static_cast<Time>(std::clamp<std::size_t>(most_samples_in_all / (state.ports.size() + 1), 16, 500));
}

void Simulation::add(const Connection& connection) {
  check_cancelled_at(state_.connections.size());
  state_.add(connection);
  Time& due = due_[state_.wiring.nodes[connection.source].partition];
  due = std::min(due, connection.start);
  start_ = std::min(start_, connection.start);
  first_start_ = std::min(first_start_, connection.start);
}

std::int64_t Simulation::run_window(Time until) {
  constexpr std::int64_t events_worth_threads = 4000;
  check_cancelled();
  end_ = std::min(start_ + state_.wiring.window, until);
  std::ranges::fill(tallies_, WindowTally());
  if (workers_.size() > 1 && last_events_ >= events_worth_threads) {
    const std::uint64_t at_once = due_.size() / (32 * workers_.size()) + 1;
    distribute_chunks({.chunks = due_.size(), .workers = static_cast<int>(workers_.size()), .chunks_at_once = at_once},
                      [this](int worker) { return [this, worker](ChunkRange range) { run(worker, range); }; });
  } else {
    run(0, {0, due_.size()});
  }
  parity_ ^= 1;
  start_ = never;
  last_events_ = 0;
  for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
    start_ = std::min(start_, workers_[worker].links().take_mailed() ? end_ : tallies_[worker].due);
    last_events_ += tallies_[worker].events;
  }
  return last_events_;
}

std::vector<Delivery> Simulation::take_deliveries() {
  std::vector<Delivery> all;
  for (Switches& worker : workers_) {
    std::vector<Delivery>& own = worker.nics().deliveries();
    all.insert(all.end(), own.begin(), own.end());
    own.clear();
  }
  std::ranges::sort(all, {}, [](const Delivery& one) { return std::pair(one.time, one.connection); });
  return all;
}

void Simulation::run(int worker, ChunkRange partitions) {
  Switches& switches = workers_[worker];
  WindowTally& tally = tallies_[worker];
  const std::size_t end = partitions.first + partitions.count;
  constexpr std::size_t cached_ports = 512;
  const bool outgrows_cache = state_.ports.size() > cached_ports;
  const auto next_due = [&](std::size_t partition) {
    for (; partition < end; ++partition) {
      if (due_[partition] < end_ || state_.has_mail[parity_ ^ 1][partition].load(std::memory_order_relaxed)) break;
      tally.due = std::min(tally.due, due_[partition]);
    }
    return partition;
  };
  for (std::size_t next = next_due(partitions.first); next < end;) {
    const std::size_t partition = std::exchange(next, next_due(next + 1));
    state_.has_mail[parity_ ^ 1][partition].store(false, std::memory_order_relaxed);
    switches.links().open(partition, start_, end_);
    if (next < end && outgrows_cache) switches.links().prefetch(next);
    tally.events += switches.run();
    due_[partition] = switches.links().close(state_.has_mail[parity_]);
    tally.due = std::min(tally.due, due_[partition]);
    if (!state_.reports_deliveries) record_queues(state_.wiring.partitions[partition]);
  }
}

// A history gets an entry when its queue has emptied, or has changed and the last entry is older than a share of the
// run so far.
void Simulation::record_queues(const Wiring::Partition& partition) {
  if (partition.end_port == partition.first_port + 1) return;  // it forwards nothing
  const Time spacing = (end_ - first_start_) / samples_;
  for (std::uint32_t number = partition.first_port; number < partition.end_port; ++number) {
    const PortState& port = state_.ports[number];
    if (port.queued_bytes == recorded_bytes_[number]) continue;
    std::vector<QueueSample>& history = state_.records[number].history;
    if (port.queued_bytes > 0 && !history.empty() && end_ < history.back().time + spacing) continue;
    history.push_back({end_, port.queued_bytes});
    recorded_bytes_[number] = port.queued_bytes;
  }
}

}  // namespace tailbound::packets
