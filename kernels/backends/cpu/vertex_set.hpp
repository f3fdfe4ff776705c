#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

namespace tailbound::kernels::cpu {

/// A set that is walked in ascending order, at a cost that follows its size and not the graph's.
struct VertexSet {
  std::vector<std::uint64_t> bits;
  std::vector<std::uint32_t> words;   ///< ascending; those that are not 0 or soon will not be, and perhaps more
  std::vector<std::uint16_t> listed;  ///< 1 for each of those

  explicit VertexSet(std::uint32_t vertices) : bits(vertices / 64 + 1), listed(bits.size()) {}

  /// Forgets the words that are 0.
  void tidy() {
    for (const std::uint32_t word : words) listed[word] = bits[word] != 0 ? 1 : 0;
    std::erase_if(words, [&](std::uint32_t word) { return listed[word] == 0; });
  }

  /// Adds the vertices [first, end), which come after all that it has.
  void append(std::uint32_t first, std::uint32_t end) {
    while (first < end) {
      const std::uint32_t count = std::min(end - first, 64 - first % 64);
      if (std::exchange(listed[first / 64], 1) == 0) words.push_back(first / 64);
      bits[first / 64] |= ~std::uint64_t{0} >> (64 - count) << (first % 64);
      first += count;
    }
  }

  /// Lists the vertices' words, and sets their bits in `into`: the set's own, or some that are added to it later.
  void insert(std::span<const std::uint32_t> vertices, std::uint64_t* into) {
    const std::ptrdiff_t before = std::ssize(words);
    for (const std::uint32_t vertex : vertices) {
      if (std::exchange(listed[vertex / 64], 1) == 0) words.push_back(vertex / 64);
      into[vertex / 64] |= std::uint64_t{1} << (vertex % 64);
    }
    std::sort(words.begin() + before, words.end());
    std::inplace_merge(words.begin(), words.begin() + before, words.end());
  }
};

}  // namespace tailbound::kernels::cpu
