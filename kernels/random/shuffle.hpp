#pragma once

#include <cstddef>
#include <utility>
#include <vector>

#include "kernels/random/philox.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::kernels {

/// Moves a uniform random choice of `count` items to the front, by Fisher and Yates. With the same draws a larger count
/// extends a smaller one's choice. Unlike std::shuffle, it is the same under every standard library.
template <class T>
void shuffle_front(std::vector<T>& items, std::size_t count, RandomStream stream, Purpose purpose) {
  for (std::size_t i = 0; i < count; ++i) {
    check_cancelled_at(i);
    const std::uint64_t word = draw(stream, purpose, static_cast<std::uint32_t>(i)).wide(0);
    std::swap(items[i], items[i + word % (items.size() - i)]);
  }
}

/// What that leaves at the front of the numbers from 0 to `size`, in memory that grows with `count` alone.
[[nodiscard]] std::vector<std::uint64_t> shuffled_front(std::uint64_t size, std::size_t count, RandomStream stream,
                                                        Purpose purpose);

}  // namespace tailbound::kernels
