#pragma once

#include <cmath>
#include <cstdint>

namespace tailbound::packets {

/// In whole picoseconds.
using Time = std::int64_t;

/// Far enough from the largest `Time` that any delay can be added to it.
inline constexpr Time never = Time{1} << 62;
inline constexpr double picoseconds_per_second = 1e12;

[[nodiscard]] inline Time picoseconds(double seconds) { return std::llround(seconds * picoseconds_per_second); }
[[nodiscard]] inline double seconds(Time time) { return static_cast<double>(time) / picoseconds_per_second; }

/// How long a link takes to send so many bytes. It is never 0.
[[nodiscard]] inline Time sending_time(std::uint32_t bytes, double picoseconds_per_byte) {
  constexpr double just_under_one = 0.999;  // rounds up, but not for the last bits of a product that should be whole
  return static_cast<Time>(bytes * picoseconds_per_byte + just_under_one);
}

inline constexpr std::uint32_t trimmed_bytes = 64;
inline constexpr std::uint32_t pause_frame_bytes = 43;
inline constexpr std::uint32_t nowhere = ~0U;

enum class PacketKind : std::uint8_t { data, trimmed, ack, nack, pause, resume, credit };

inline constexpr int channel_bits = 12;

/// Bit-fields would keep a packet out of the registers, which costs up to a fifth of a run.
[[nodiscard]] constexpr std::uint16_t tag_of(PacketKind kind, std::uint32_t channel, bool is_marked = false) {
  return static_cast<std::uint32_t>(kind) + (is_marked ? 8 : 0) + 16 * channel;
}

struct Packet {
  /// On a link, when it arrives. In a queue, its `Inlet`, or `nowhere` if this node made it.
  Time stamp;
  std::uint32_t route;  ///< where it is going, as `Paths` writes that
  std::uint32_t connection;
  /// Of a data packet. An answer has the same where the sender keeps a `Ledger`, and else the first that is missing.
  std::uint32_t sequence;
  std::uint16_t bytes;  ///< on the wire; a credit has the room that it gives back
  std::uint16_t tag;    ///< see `tag_of`

  [[nodiscard]] PacketKind kind() const { return static_cast<PacketKind>(tag % 8); }
  [[nodiscard]] bool is_marked() const { return (tag & 8) != 0; }
  /// Of the link that it is on or waits for.
  [[nodiscard]] std::uint16_t channel() const { return tag / 16; }
};

/// The port and the channel by which a packet came into a node.
struct Inlet {
  std::uint32_t port = nowhere;
  std::uint16_t channel = 0;

  [[nodiscard]] static Inlet of(const Packet& queued) {
    return {static_cast<std::uint32_t>(queued.stamp), static_cast<std::uint16_t>(queued.stamp >> 32)};
  }
  [[nodiscard]] Time stamp() const { return Time{channel} << 32 | port; }
};

}  // namespace tailbound::packets
