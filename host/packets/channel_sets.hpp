#pragma once

#include <bit>
#include <cstdint>
#include <vector>

namespace tailbound::packets {

/// For each port, the channels that may have something to send.
class ChannelSets {
 public:
  ChannelSets(std::size_t ports, std::uint32_t channels) : words_((channels + 63) / 64), bits_(ports * words_) {}

  void add(std::uint32_t port, std::uint32_t channel) { bits_[port * words_ + channel / 64] |= bit_of(channel); }
  void remove(std::uint32_t port, std::uint32_t channel) { bits_[port * words_ + channel / 64] &= ~bit_of(channel); }

  [[nodiscard]] int count(std::uint32_t port) const {
    int count = 0;
    for (std::size_t word = 0; word < words_; ++word) count += std::popcount(bits_[port * words_ + word]);
    return count;
  }

  /// The next after that one, going round. The port must have some.
  [[nodiscard]] std::uint32_t after(std::uint32_t port, std::uint32_t channel) const {
    std::size_t word = channel / 64;
    std::uint64_t later = bits_[port * words_ + word] & ~(2 * bit_of(channel) - 1);
    while (later == 0) {
      word = word + 1 == words_ ? 0 : word + 1;
      later = bits_[port * words_ + word];
    }
    return 64 * word + std::countr_zero(later);
  }

 private:
  [[nodiscard]] static std::uint64_t bit_of(std::uint32_t channel) { return std::uint64_t{1} << channel % 64; }

  std::size_t words_;
  std::vector<std::uint64_t> bits_;
};

}  // namespace tailbound::packets
