// A conservative parallel simulation by windows of time (Nicol, "The cost of conservative synchronization in parallel
// discrete event simulations", JACM 1993). A packet takes at least a window to reach another partition, so each
// partition can run through a whole window by itself. Its events then come from a few sorted sources, and not from one
// heap of the whole fabric, and threads can share the partitions without changing any result.

#include "host/packets/simulation.hpp"

#include <deque>

#include "host/packets/switches.hpp"

namespace tailbound::packets {
namespace {

/// What some partitions did in a window.
struct alignas(128) WindowTally {
  std::int64_t events = 0;
  Time due = never;
};

class Windows {
 public:
  Windows(State& state, Time expected, int threads)
      : state_(state), expected_(expected), due_(state.wiring.partitions.size(), 0), tallies_(threads) {
    for (int thread = 0; thread < threads; ++thread) workers_.emplace_back(state);
    constexpr std::size_t most_samples_in_all = 2'000'000;
    samples_ = static_cast<Time>(std::clamp<std::size_t>(most_samples_in_all / (state.ports.size() + 1), 16, 500));
  }

  [[nodiscard]] Time start() const { return start_; }
  [[nodiscard]] Time end() const { return end_; }

  /// Runs the next window, and returns its events.
  std::int64_t advance(bool on_all_threads) {
    end_ = start_ + state_.wiring.window;
    std::ranges::fill(tallies_, WindowTally());
    if (on_all_threads) {
      const std::uint64_t at_once = due_.size() / (32 * workers_.size()) + 1;
      distribute_chunks(
          {.chunks = due_.size(), .workers = static_cast<int>(workers_.size()), .chunks_at_once = at_once},
          [this](int worker) { return [this, worker](ChunkRange range) { run(worker, range); }; });
    } else {
      run(0, {0, due_.size()});
    }
    parity_ ^= 1;
    start_ = never;
    std::int64_t events = 0;
    for (std::size_t worker = 0; worker < workers_.size(); ++worker) {
      start_ = std::min(start_, workers_[worker].links().take_mailed() ? end_ : tallies_[worker].due);
      events += tallies_[worker].events;
    }
    return events;
  }

 private:
  void run(int worker, ChunkRange partitions) {
    Switches& switches = workers_[worker];
    WindowTally& tally = tallies_[worker];
    const std::size_t end = partitions.first + partitions.count;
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
      if (next < end) switches.links().prefetch(next);
      tally.events += switches.run();
      due_[partition] = switches.links().close(state_.has_mail[parity_]);
      tally.due = std::min(tally.due, due_[partition]);
      record_queues(state_.wiring.partitions[partition]);
    }
  }

  /// A history gets an entry when its queue has emptied, or has changed and the last entry is old enough.
  void record_queues(const Wiring::Partition& partition) {
    const Time spacing = std::max(expected_, end_) / samples_;
    for (std::uint32_t number = partition.first_port; number < partition.end_port; ++number) {
      PortState& port = state_.ports[number];
      if (port.queued_bytes == port.recorded_bytes) continue;
      std::vector<QueueSample>& history = state_.records[number].history;
      if (port.queued_bytes > 0 && !history.empty() && end_ < history.back().time + spacing) continue;
      history.push_back({end_, port.queued_bytes});
      port.recorded_bytes = port.queued_bytes;
    }
  }

  State& state_;
  Time expected_;
  Time samples_;
  Time start_ = 0;
  Time end_ = 0;
  int parity_ = 0;
  std::vector<Time> due_;  // by partition
  std::deque<Switches> workers_;
  std::vector<WindowTally> tallies_;
};

double share_acknowledged(const State& state) {
  double acknowledged = 0;
  double packets = 0;
  for (std::size_t i = 0; i < state.senders.size(); ++i) {
    acknowledged += state.senders[i].acknowledged;
    packets += state.connections[i].packets();
  }
  return acknowledged / packets;
}

}  // namespace

Time simulate(State& state, Time expected, kernels::Engine& engine) {
  constexpr std::int64_t events_worth_threads = 4000;
  const auto events_per_report = static_cast<std::int64_t>(4'000'000 + 10 * state.senders.size());
  Windows windows(state, expected, engine.threads());
  std::int64_t events = 0;
  std::int64_t unreported = 0;
  while (windows.start() < never / 2) {
    check_cancelled();
    events = windows.advance(engine.threads() > 1 && events >= events_worth_threads);
    if ((unreported += events) < events_per_report) continue;
    unreported = 0;
    engine.progress(state.wiring.fabric.name, share_acknowledged(state));
  }
  return windows.end();
}

}  // namespace tailbound::packets
