#pragma once

// The one place where work is shared among threads. A job is a number of chunks that depends on the request alone. Each
// worker adds the chunks that it happens to take into a tally of its own, and tallies merge exactly and in any order,
// so the result does not depend on who took what.

#include <algorithm>
#include <cstdint>
#include <functional>
#include <vector>

#include "support/base/archive.hpp"

namespace tailbound {
inline namespace support {

struct ChunkRange {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
};

inline void transfer(Archive& archive, ChunkRange& range) { archive(range.first, range.count); }
[[nodiscard]] std::uint64_t count_chunks(const std::vector<ChunkRange>& ranges);

/// A worker throws it to give up a long range of which it has tallied nothing.
struct Abandoned : std::exception {};

struct ChunkPlan {
  std::uint64_t chunks = 0;
  int workers = 1;
  std::uint64_t chunks_at_once = 1;      ///< a GPU wants more work per call than a core does
  std::function<void(double)> progress;  ///< hears the share done, from one thread at a time
  std::vector<ChunkRange> ranges;        ///< which the chunks are, if not the first ones
  std::function<bool()> enough;          ///< once it says so, a worker that has taken a range takes no more
};

/// The cores that this process may use; 1 in a build without OpenMP.
[[nodiscard]] int available_threads();

using StartWorker = std::function<std::function<void(ChunkRange)>(int worker)>;

/// Calls `start(worker)` once on each worker's thread, and then what it returns for each range that the worker takes.
/// Returns the ranges that were not done. The first exception stops all workers and is thrown again here.
std::vector<ChunkRange> distribute_chunks(const ChunkPlan& plan, const StartWorker& start);

/// Calls `work(first, end)` for stretches that together cover [0, count), on up to `threads` threads.
void parallel_for(std::uint64_t count, int threads, const std::function<void(std::uint64_t, std::uint64_t)>& work);

/// Runs every chunk. `start(worker, tally)` returns a worker's function, which adds a `ChunkRange` into that tally.
/// A `Tally` starts empty and has `merge`.
template <class Tally, class Start>
[[nodiscard]] Tally run_chunks(const ChunkPlan& plan, const Start& start, std::vector<ChunkRange>* left = nullptr) {
  struct alignas(128) Slot {  // apart, so that workers do not share a cache line
    Tally tally;
  };
  std::vector<Slot> slots(std::max(plan.workers, 1));
  const auto undone = distribute_chunks(
      plan, [&](int worker) -> std::function<void(ChunkRange)> { return start(worker, slots[worker].tally); });
  if (left != nullptr) *left = undone;
  for (std::size_t i = 1; i < slots.size(); ++i) slots[0].tally.merge(slots[i].tally);
  return std::move(slots[0].tally);
}

}  // namespace support
}  // namespace tailbound
