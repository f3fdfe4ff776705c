// The part of GCC's OpenMP runtime that the library calls, on std::thread. It replaces libgomp under ThreadSanitizer.
//
// libgomp is not instrumented and waits on futexes, so the sanitizer sees neither the start of a parallel region nor
// its end, and takes every hand-over for a race. It does see a thread being created and joined, which are exactly the
// orderings that a region promises. So the library is checked unchanged, and nothing is suppressed.
//
// The sanitizer reports only accesses that nothing orders, and the lock of the chunk queue orders a chunk before all
// that are taken after it has ended. A worker that starts late would find no chunk, or one that is ordered after the
// others. So each worker waits, once it has taken its first chunk, until the others have theirs. It waits on a relaxed
// atomic, which orders nothing.

#include <pthread.h>

#include <atomic>
#include <chrono>
#include <thread>
#include <utility>
#include <vector>

namespace {

constexpr int default_threads = 3;

thread_local int thread_number = 0;
/// Counts the workers of this thread's region that have no chunk yet. Null once this one has.
thread_local std::atomic<int>* workers_without_chunk = nullptr;

void wait_for_the_other_workers() {
  std::atomic<int>* const waiting = std::exchange(workers_without_chunk, nullptr);
  if (waiting == nullptr) return;
  waiting->fetch_sub(1, std::memory_order_relaxed);
  // Bounded, in case another worker needs a lock that this one still holds.
  for (int naps = 0; naps < 100'000 && waiting->load(std::memory_order_relaxed) > 0; ++naps)
    std::this_thread::sleep_for(std::chrono::microseconds(20));
}

}  // namespace

extern "C" {

int omp_get_max_threads() { return default_threads; }

int omp_get_thread_num() { return thread_number; }

void GOMP_parallel(void (*region)(void*), void* shared, unsigned threads, unsigned /*flags*/) {
  const int workers = threads == 0 ? default_threads : static_cast<int>(threads);
  std::atomic<int> waiting = workers;
  const auto work = [&](int number) {
    const int outer_number = std::exchange(thread_number, number);
    workers_without_chunk = &waiting;
    region(shared);
    wait_for_the_other_workers();
    thread_number = outer_number;
  };
  std::vector<std::jthread> team;
  for (int number = 1; number < workers; ++number) team.emplace_back(work, number);
  work(0);
}

// The linker sends the library's unlocks here. A worker's first is that of the chunk queue.
int __real_pthread_mutex_unlock(pthread_mutex_t* mutex);

int __wrap_pthread_mutex_unlock(pthread_mutex_t* mutex) {
  const int status = __real_pthread_mutex_unlock(mutex);
  wait_for_the_other_workers();
  return status;
}

}  // extern "C"
