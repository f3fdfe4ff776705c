#include "support/chunk_runner.hpp"

#include <atomic>
#include <exception>
#include <mutex>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace tailbound {
namespace {

/// Hands out ranges, and gathers progress and the first failure.
class Queue {
 public:
  Queue(const ChunkPlan& plan, int workers) : plan_(plan), workers_(workers) {}

  void work(int worker, const std::function<std::function<void(ChunkRange)>(int)>& start) noexcept {
    try {
      std::function<void(ChunkRange)> run;
      for (ChunkRange range = take(); range.count > 0; range = take()) {
        if (!run) run = start(worker);
        run(range);
        if (worker == 0 && plan_.progress) {
          plan_.progress(static_cast<double>(range.first + range.count) / static_cast<double>(plan_.chunks));
        }
      }
    } catch (...) {
      const std::lock_guard lock(mutex_);
      if (!failure_) failure_ = std::current_exception();
      next_ = plan_.chunks;
    }
  }

  void rethrow() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  ChunkRange take() {
    const std::uint64_t count = std::clamp<std::uint64_t>(plan_.chunks / workers_, 1, plan_.chunks_at_once);
    const std::uint64_t first = std::min(next_.fetch_add(count), plan_.chunks);
    return {first, std::min(count, plan_.chunks - first)};
  }

  const ChunkPlan& plan_;
  int workers_;
  std::atomic<std::uint64_t> next_ = 0;
  std::mutex mutex_;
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

void share_chunks(const ChunkPlan& plan, const std::function<std::function<void(ChunkRange)>(int)>& start) {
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
  queue.rethrow();
}

}  // namespace tailbound
