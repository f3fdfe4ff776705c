#pragma once

// What changes at a port during a run.

#include <algorithm>
#include <vector>

#include "host/packets/buffer.hpp"
#include "host/packets/packet_queue.hpp"

namespace tailbound::packets {

/// A port's ends of the two chains of packets that are on its cable.
struct Lane {
  ChainEnd out, in;
  std::uint32_t announced = 0;  ///< of the packets written to `out`, those that the far end was told of
  std::uint32_t known = 0;      ///< the packets that it knows to have been written to `in`

  [[nodiscard]] Time next_arrival() const { return in.passed == known ? never : in.packet().stamp; }
};

/// What nearly every packet needs of a port.
struct alignas(64) PortState {
  Lane lane;
  Time wake_at = never;  ///< when it next looks for something to send
  Time free_at = 0;
  std::int64_t queued_bytes = 0;  ///< of other nodes' packets, in all its channels

  Time latency = 0;
  double picoseconds_per_byte = 0;
  std::int64_t sent_bytes = 0;
  std::int64_t packet_hops = 0;
  std::int64_t peak_queue_bytes = 0;
  std::int64_t unmarked_bytes = 0;  ///< a queue up to this size marks nothing
  std::uint32_t node = 0, peer = 0, peer_partition = 0;
  std::uint16_t last_channel = 0;  ///< that sent
  bool is_inner = false;           ///< see `Wiring::is_inner`
  bool has_express = false;        ///< in `PortRecord::express`

  /// The picoseconds until it has sent all that it has.
  [[nodiscard]] double wait(Time now) const {
    return static_cast<double>(std::max<Time>(free_at - now, 0)) +
           static_cast<double>(queued_bytes) * picoseconds_per_byte;
  }
};

/// One virtual channel of one class at a port, in both directions.
struct alignas(64) Channel {
  PacketQueue queue;
  InputUse input;
  std::int64_t uncredited_bytes = 0;  ///< that it has sent, and not had back
  bool is_paused = false;
  bool is_pausing = false;  ///< its peer, once its waiting frames have arrived
  bool has_flows = false;   ///< in its `Turns`
  bool flows_turn = false;  ///< in a host that forwards, its own flows and its queue take turns
};

struct QueueSample {
  Time time;
  std::int64_t bytes;
};

/// The rest of a port.
struct alignas(64) PortRecord {
  /// What goes before all the channels: pauses and resumes, or under trimming all but whole data packets.
  PacketQueue express;
  std::int64_t express_run = 0;     ///< its turns since that queue was last empty
  std::int64_t most_bytes = never;  ///< a data packet that would queue past this is trimmed
  EcnThresholds ecn;
  std::int64_t paused_channels = 0;
  Time paused_at = 0;
  Time paused_for = 0;  ///< on any channel
  std::int64_t pauses = 0, marks = 0, drops = 0, trims = 0;
  std::vector<QueueSample> history;
};

/// A port's part in flow control by credits. They travel in a lane of their own, as they wait for no packet.
struct CreditState {
  Lane lane;
  std::int64_t share_bytes = 0;  ///< what each channel has at the far end
  /// That of the packet that it is sending, whose room goes back when that has left.
  Inlet owed;
  std::uint16_t owed_bytes = 0;
};

}  // namespace tailbound::packets
