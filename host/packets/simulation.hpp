#pragma once

#include <deque>

#include "host/packets/switches.hpp"
#include "support/runtime/chunk_runner.hpp"

namespace tailbound::packets {

/// Moves a state through time, a window at a time. Connections can be added between windows.
class Simulation {
 public:
  Simulation(State& state, int threads);

  /// All before this has happened.
  [[nodiscard]] Time now() const { return end_; }
  /// Nothing happens before this. It is `never / 2` or more if nothing is left to.
  [[nodiscard]] Time next_event() const { return start_; }

  /// It must not start before `now`.
  void add(const Connection& connection);
  /// Runs the next window, which ends by `until`, and returns its events.
  std::int64_t run_window(Time until = never);
  /// Those since the last call, in the order of their times.
  [[nodiscard]] std::vector<Delivery> take_deliveries();

 private:
  /// What some partitions did in a window.
  struct alignas(128) WindowTally {
    std::int64_t events = 0;
    Time due = never;
    std::vector<std::uint32_t> partitions;  ///< that it is about to run
  };

  void list_due(std::size_t block, WindowTally& tally);
  void run(int worker, ChunkRange blocks);
  void record_queues(const Wiring::Partition& partition);

  State& state_;
  Time first_start_ = never;
  Time samples_;
  Time start_ = never;
  Time end_ = 0;
  std::int64_t last_events_ = 0;
  int parity_ = 0;
  std::vector<Time> due_;                     // by partition
  std::vector<Time> blocks_due_;              // the least of those in each block
  std::vector<std::int64_t> recorded_bytes_;  // by port: the last entry of its history
  std::deque<Switches> workers_;
  std::vector<WindowTally> tallies_;
};

}  // namespace tailbound::packets
