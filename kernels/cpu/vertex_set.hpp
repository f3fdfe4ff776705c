#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace tailbound::kernels::cpu {

/// A set that is walked in ascending order, at a cost that follows its size and not the graph's.
struct VertexSet {
  std::vector<std::uint64_t> bits;
  std::vector<std::uint32_t> words;  ///< ascending; those that are not 0, and after bits are cleared perhaps more

  explicit VertexSet(std::uint32_t vertices) : bits(vertices / 64 + 1) {}

  /// Forgets the words that are 0.
  void tidy() {
    std::erase_if(words, [&](std::uint32_t word) { return bits[word] == 0; });
  }

  /// The set must be tidy.
  void insert(std::span<const std::uint32_t> vertices) {
    const std::ptrdiff_t before = std::ssize(words);
    for (const std::uint32_t vertex : vertices) {
      if (bits[vertex / 64] == 0) words.push_back(vertex / 64);
      bits[vertex / 64] |= std::uint64_t{1} << (vertex % 64);
    }
    std::sort(words.begin() + before, words.end());
    std::inplace_merge(words.begin(), words.begin() + before, words.end());
  }
};

}  // namespace tailbound::kernels::cpu
