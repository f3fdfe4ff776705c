#pragma once

#include <cstdint>

namespace tailbound::collectives {

/// Elements dealt to ranks in blocks. A block of 1 gives the counts of the block layout as well as the cyclic one's.
struct Partition {
  std::uint64_t elements;
  std::uint64_t ranks;
  std::uint64_t block = 1;

  /// The elements of all the ranks before this one.
  [[nodiscard]] std::uint64_t displ(std::uint64_t rank) const {
    const std::uint64_t rounds = elements / block / ranks;
    const std::uint64_t rest = elements - rounds * ranks * block;
    return rounds * rank * block + (rank > rest / block ? rest : rank * block);
  }
  [[nodiscard]] std::uint64_t count(std::uint64_t rank) const { return displ(rank + 1) - displ(rank); }
  [[nodiscard]] std::uint64_t ranks_with_work() const {
    const std::uint64_t blocks = (elements + block - 1) / block;
    return blocks < ranks ? blocks : ranks;
  }
};

}  // namespace tailbound::collectives
