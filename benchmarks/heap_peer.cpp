// What the least that an event simulator does costs: a pop and a push on a heap with one entry for each directed link
// of fattree:k=16. Prints how many it does per second.

#include <cstdint>
#include <cstdio>
#include <functional>
#include <queue>
#include <random>
#include <utility>
#include <vector>

#include "support/base/stopwatch.hpp"

int main() {
  constexpr std::uint32_t entries = 6144;
  constexpr int operations = 20'000'000;
  constexpr std::uint32_t longest_delay = 1 << 20;
  using Event = std::pair<std::int64_t, std::uint32_t>;
  // The delays are drawn beforehand, so that the heap alone is timed.
  std::mt19937 random(1);
  std::vector<std::uint32_t> delays(1 << 14);
  for (std::uint32_t& delay : delays) delay = random() % longest_delay;
  std::priority_queue<Event, std::vector<Event>, std::greater<>> heap;
  for (std::uint32_t i = 0; i < entries; ++i) heap.emplace(delays[i], i);
  const tailbound::Stopwatch watch;
  for (int i = 0; i < operations; ++i) {
    const Event event = heap.top();
    heap.pop();
    heap.emplace(event.first + delays[i % delays.size()], event.second);
  }
  std::printf("%.0f\n", operations / watch.elapsed_s());
  return heap.top().first > 0 ? 0 : 1;
}
