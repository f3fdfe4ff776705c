#include "support/runtime/chunk_runner.hpp"

#include <exception>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "support/base/cancellation.hpp"

namespace tailbound {
inline namespace support {
namespace {

/// Hands out ranges, and gathers progress and the first failure.
class Queue {
 public:
  Queue(const ChunkPlan& plan, int workers)
      : plan_(plan), workers_(workers), waiting_(plan.ranges.rbegin(), plan.ranges.rend()) {
    if (waiting_.empty() && plan.chunks > 0) waiting_.push_back({0, plan.chunks});
  }

  void work(int worker, const StartWorker& start) noexcept {
    const CancellationScope scope(stop_);
    ChunkRange range;
    try {
      std::function<void(ChunkRange)> run;
      for (double share = 0; (range = take(run != nullptr, share)).count > 0;) {
        check_cancelled();
        if (!run) run = start(worker);
        run(range);
        if (worker == 0 && plan_.progress) plan_.progress(share);
      }
    } catch (const Abandoned&) {
      const std::lock_guard lock(mutex_);
      abandoned_.push_back(range);
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      waiting_.clear();
    }
  }

  std::vector<ChunkRange> finish() {
    if (failure_) std::rethrow_exception(failure_);
    abandoned_.insert(abandoned_.end(), waiting_.rbegin(), waiting_.rend());
    return abandoned_;
  }

 private:
  ChunkRange take(bool has_worked, double& share) {
    if (has_worked && plan_.enough && plan_.enough()) return {};
    const std::lock_guard lock(mutex_);
    if (waiting_.empty()) return {};
    ChunkRange& next = waiting_.back();
    const ChunkRange range{
        next.first, std::min(next.count, std::clamp<std::uint64_t>(plan_.chunks / workers_, 1, plan_.chunks_at_once))};
    next = {next.first + range.count, next.count - range.count};
    if (next.count == 0) waiting_.pop_back();
    share = static_cast<double>(taken_ += range.count) / static_cast<double>(plan_.chunks);
    return range;
  }

  const ChunkPlan& plan_;
  int workers_;
  const std::function<bool()>* stop_ = CancellationScope::current();  // of the thread that started the work
  std::mutex mutex_;
  std::vector<ChunkRange> waiting_;  // the next is last
  std::vector<ChunkRange> abandoned_;
  std::uint64_t taken_ = 0;
  std::exception_ptr failure_;
};

}  // namespace

int available_threads() {
#ifdef _OPENMP
  return omp_get_max_threads();
#else
  return 1;
#endif
}

std::uint64_t count_chunks(const std::vector<ChunkRange>& ranges) {
  std::uint64_t count = 0;
  for (const ChunkRange& range : ranges) count += range.count;
  return count;
}

std::vector<ChunkRange> distribute_chunks(const ChunkPlan& plan, const StartWorker& start) {
  const auto workers = static_cast<int>(std::clamp<std::uint64_t>(plan.chunks, 1, std::max(plan.workers, 1)));
  Queue queue(plan, workers);
  if (workers == 1) {
    // Outside any parallel region, so that a back end with threads of its own can start them.
    queue.work(0, start);
  } else {
#ifdef _OPENMP
#pragma omp parallel num_threads(workers)
    queue.work(omp_get_thread_num(), start);
#else
    queue.work(0, start);
#endif
  }
  return queue.finish();
}

void parallel_for(std::uint64_t count, int threads, const std::function<void(std::uint64_t, std::uint64_t)>& work) {
  const std::uint64_t stretch = count / threads + 1;
  distribute_chunks({.chunks = (count + stretch - 1) / stretch, .workers = threads}, [&](int /*worker*/) {
    return [&](ChunkRange range) { work(range.first * stretch, std::min(count, (range.first + 1) * stretch)); };
  });
}

}  // namespace support
}  // namespace tailbound
