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

  /// Starts a window, once the last has no event left. Give the sources that have one with `put`, and then call
  /// `build`.
  void open(std::uint32_t sources, Time start, Time end) {
    leaves_ = std::bit_ceil(sources);
    if (keys_.size() < 2 * leaves_) keys_.resize(2 * leaves_, none);
    start_ = start;
    end_ = end;
  }
  void put(std::uint32_t source, Time time) {
    leaves_ > most_built_leaves ? set(source, time) : void(keys_[leaves_ + source] = key_of(source, time));
  }
  void build() {
    if (leaves_ > most_built_leaves) return;
    for (std::size_t node = leaves_; node-- > 1;) keys_[node] = std::min(keys_[2 * node], keys_[2 * node + 1]);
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
  /// A larger tree is updated source by source, since few of them may have an event.
  static constexpr std::size_t most_built_leaves = 64;

  [[nodiscard]] Key key_of(std::uint32_t source, Time time) const {
    const Key key = static_cast<Key>(time - start_) << source_bits | source;
    return key | -static_cast<Key>(time >= end_);  // `none` if it is later
  }

  std::vector<Key> keys_;
  std::size_t leaves_ = 0;
  Time start_ = 0;
  Time end_ = 0;
};

}  // namespace tailbound::packets
