#pragma once

#include <algorithm>
#include <bit>
#include <vector>

#include "host/packets/packet.hpp"

namespace tailbound::packets {

/// The next event among a fixed set of sources, each of which has at most one: a tournament tree, whose update has no
/// branch to mispredict. Of two at one time, the source with the lower number comes first.
class Agenda {
 public:
  static constexpr int source_bits = 32;
  static constexpr Time longest_window = Time{1} << (63 - source_bits);

  /// Starts a window, once the last has no event left. No source has one until `put` or `set` gives it.
  void open(std::uint32_t sources, Time start, Time end) {
    leaves_ = std::bit_ceil(sources);
    if (keys_.size() < 2 * leaves_) keys_.resize(2 * leaves_, none);
    start_ = start;
    length_ = end - start;
  }
  /// A quicker `set` for a source that has no event yet.
  void put(std::uint32_t source, Time time) {
    const Key key = key_of(source, time);
    for (std::size_t node = leaves_ + source; node > 0 && key < keys_[node]; node /= 2) keys_[node] = key;
  }

  void set(std::uint32_t source, Time time) {
    Key* keys = keys_.data();
    Key key = key_of(source, time);
    std::size_t node = leaves_ + source;
    for (keys[node] = key; node > 1; node /= 2) {
      const Key sibling = keys[node ^ 1];
      key = sibling < key ? sibling : key;
      keys[node / 2] = key;
    }
  }

  /// Whether the window has another event.
  [[nodiscard]] bool has_next() const { return keys_[1] != none; }
  [[nodiscard]] std::uint32_t next_source() const { return static_cast<std::uint32_t>(keys_[1]); }
  [[nodiscard]] Time next_time() const { return start_ + static_cast<Time>(keys_[1] >> source_bits); }

 private:
  // Not std::uint64_t, which the compiler would have to assume is the same memory as any `Time`.
  using Key = unsigned long long;
  static constexpr Key none = ~Key{0};  // in this window

  [[nodiscard]] Key key_of(std::uint32_t source, Time time) const {
    return (static_cast<Key>(time - start_) << source_bits | source) | -static_cast<Key>(time - start_ >= length_);
  }

  std::vector<Key> keys_;
  std::size_t leaves_ = 0;
  Time start_ = 0;
  Time length_ = 0;
};

}  // namespace tailbound::packets
