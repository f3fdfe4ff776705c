#include "kernels/random/shuffle.hpp"

#include <numeric>

namespace tailbound::kernels {

std::vector<std::uint64_t> shuffled_front(std::uint64_t size, std::size_t count, RandomStream stream, Purpose purpose) {
  struct Moved {
    std::uint64_t place = 0;  // 0 in a free slot
    std::uint64_t item = 0;
  };
  std::vector<std::uint64_t> front(count);
  std::iota(front.begin(), front.end(), 0);
  std::vector<Moved> beyond(count + count / 4 + 1);  // places are random, and so serve as their own hashes
  const auto item_at = [&](std::uint64_t place) -> std::uint64_t& {
    if (place < count) return front[place];
    std::size_t slot = place % beyond.size();
    while (beyond[slot].place != 0 && beyond[slot].place != place) slot = (slot + 1) % beyond.size();
    if (beyond[slot].place == 0) beyond[slot] = {place, place};
    return beyond[slot].item;
  };
  for (std::size_t i = 0; i < count; ++i) {
    check_cancelled_at(i);
    std::swap(front[i], item_at(i + draw(stream, purpose, static_cast<std::uint32_t>(i)).wide(0) % (size - i)));
  }
  return front;
}

}  // namespace tailbound::kernels
