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
      blocks_due_(state.mail[0].blocks.size(), never),
      recorded_bytes_(state.ports.size()),
      tallies_(threads) {
  for (int thread = 0; thread < threads; ++thread) workers_.emplace_back(state);
  constexpr std::size_t most_samples_in_all = 2'000'000;
  samples_ = static_cast<Time>(std::clamp<std::size_t>(most_samples_in_all / (state.ports.size() + 1), 16, 500));
}

void Simulation::add(const Connection& connection) {
  check_cancelled_at(state_.connections.size());
  state_.add(connection);
  const std::uint32_t partition = state_.wiring.nodes[connection.source].partition;
  for (Time* due : {&due_[partition], &blocks_due_[partition / block_partitions]})
    *due = std::min(*due, connection.start);
  start_ = std::min(start_, connection.start);
  first_start_ = std::min(first_start_, connection.start);
}

std::int64_t Simulation::run_window(Time until) {
  constexpr std::int64_t events_worth_threads = 4000;
  check_cancelled();
  end_ = std::min(start_ + state_.wiring.window, until);
  for (WindowTally& tally : tallies_) tally = {.partitions = std::move(tally.partitions)};
  if (workers_.size() > 1 && last_events_ >= events_worth_threads) {
    const std::uint64_t at_once = blocks_due_.size() / (32 * workers_.size()) + 1;
    distribute_chunks(
        {.chunks = blocks_due_.size(), .workers = static_cast<int>(workers_.size()), .chunks_at_once = at_once},
        [this](int worker) { return [this, worker](ChunkRange range) { run(worker, range); }; });
  } else {
    run(0, {0, blocks_due_.size()});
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

void Simulation::list_due(std::size_t block, WindowTally& tally) {
  Mail& mail = state_.mail[parity_ ^ 1];
  mail.blocks[block].store(false, std::memory_order_relaxed);
  blocks_due_[block] = never;
  for (std::size_t i = block * block_partitions; i < std::min((block + 1) * block_partitions, due_.size()); ++i) {
    if (due_[i] < end_ || mail.partitions[i].load(std::memory_order_relaxed)) {
      mail.partitions[i].store(false, std::memory_order_relaxed);
      tally.partitions.push_back(i);
    } else {
      blocks_due_[block] = std::min(blocks_due_[block], due_[i]);
    }
  }
}

void Simulation::run(int worker, ChunkRange blocks) {
  constexpr std::size_t cached_ports = 1024;
  Switches& switches = workers_[worker];
  WindowTally& tally = tallies_[worker];
  Mail& mail = state_.mail[parity_ ^ 1];
  std::vector<std::uint32_t>& partitions = tally.partitions;
  partitions.clear();
  for (std::size_t block = blocks.first; block < blocks.first + blocks.count; ++block) {
    if (blocks_due_[block] < end_ || mail.blocks[block].load(std::memory_order_relaxed)) list_due(block, tally);
    tally.due = std::min(tally.due, blocks_due_[block]);
  }
  const bool outgrows_cache = state_.ports.size() > cached_ports;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const std::uint32_t partition = partitions[i];
    switches.links().open(partition, mail, start_, end_);
    if (outgrows_cache && i + 1 < partitions.size()) switches.links().prefetch(partitions[i + 1], mail);
    tally.events += switches.run();
    if (!state_.reports_deliveries) record_queues(state_.wiring.partitions[partition]);
    const Time due = due_[partition] = switches.links().close(state_.mail[parity_]);
    for (Time* least : {&blocks_due_[partition / block_partitions], &tally.due}) *least = std::min(*least, due);
  }
}

// A history gets an entry when its queue has emptied, or has changed and the last entry is older than a share of the
// run so far.
void Simulation::record_queues(const Wiring::Partition& partition) {
  if (partition.end_port == partition.first_port + 1) return;  // it forwards nothing
  const Time spacing = (end_ - first_start_) / samples_;
  for_each_flagged(partition, state_.busy.data(), state_.busy.data(), [&](std::uint32_t number) {
    const PortState& port = state_.ports[number];
    if (port.queued_bytes == recorded_bytes_[number]) return;
    std::vector<QueueSample>& history = state_.records[number].history;
    if (port.queued_bytes > 0 && !history.empty() && end_ < history.back().time + spacing) return;
    history.push_back({end_, port.queued_bytes});
    recorded_bytes_[number] = port.queued_bytes;
  });
}

}  // namespace tailbound::packets
