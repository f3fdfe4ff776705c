#pragma once

// Which ports and partitions have anything to do, so that a window's work follows its packets and not the fabric's
// size.

#include <array>
#include <atomic>
#include <cstring>
#include <vector>

#include "host/packets/wiring.hpp"

namespace tailbound::packets {

/// Not a character type, whose stores the compiler would have to assume change anything.
enum class Flag : std::uint8_t { off, on };

/// Partitions are looked at in blocks of so many.
inline constexpr std::size_t block_partitions = 16;

/// Where packets were sent from other partitions in one window. It is read in the next.
struct Mail {
  std::vector<Flag> ports;  ///< each has one writer
  std::vector<std::atomic<bool>> partitions, blocks;

  explicit Mail(const Wiring& wiring)
      : ports(wiring.ports.size()),
        partitions(wiring.partitions.size()),
        blocks(partitions.size() / block_partitions + 1) {}

  void post(std::uint32_t port, std::uint32_t partition) {
    ports[port] = Flag::on;
    partitions[partition].store(true, std::memory_order_relaxed);
    blocks[partition / block_partitions].store(true, std::memory_order_relaxed);
  }
};

/// Calls `visit(port)` for each of a partition's ports that has either flag on.
template <class Visit>
void for_each_flagged(const Wiring::Partition& partition, const Flag* one, const Flag* other, const Visit& visit) {
  constexpr std::uint32_t word = sizeof(std::uint64_t);
  const auto word_at = [](const Flag* flags) {
    std::uint64_t bytes = 0;
    std::memcpy(&bytes, flags, word);
    return bytes;
  };
  for (std::uint32_t port = partition.first_port, end = partition.end_port; port < end; ++port) {
    if ((static_cast<int>(one[port]) | static_cast<int>(other[port])) != 0) {
      visit(port);
      continue;
    }
    while (port + word < end && (word_at(one + port + 1) | word_at(other + port + 1)) == 0) port += word;
  }
}

}  // namespace tailbound::packets
