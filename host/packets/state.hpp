#pragma once

// All that changes during a run. Within a window, only the thread that runs a partition touches that partition's part.

#include <atomic>
#include <queue>
#include <tuple>

#include "host/packets/buffer.hpp"
#include "host/packets/packet_queue.hpp"
#include "host/packets/paths.hpp"
#include "host/packets/transport.hpp"
#include "host/packets/turns.hpp"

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
  std::int64_t queued_bytes = 0;  ///< of other nodes' packets

  PacketQueue queue;
  InputUse input;
  Time latency = 0;
  double picoseconds_per_byte = 0;

  std::int64_t sent_bytes = 0;
  std::int64_t packet_hops = 0;
  std::int64_t peak_queue_bytes = 0;
  std::int64_t unmarked_bytes = 0;  ///< a queue up to this size marks nothing
  std::int64_t recorded_bytes = 0;  ///< the last entry of its history
  std::uint32_t node = 0, peer = 0, peer_partition = 0;
  std::uint32_t frames_waiting = 0;  ///< pauses and resumes, by turns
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
struct PortRecord {
  Turns turns;
  EcnThresholds ecn;
  Time paused_at = 0;
  Time paused_for = 0;
  std::int64_t pauses = 0, marks = 0, drops = 0;
  std::vector<QueueSample> history;
};

/// A port's part in flow control by credits. They travel in a lane of their own, as they wait for no packet.
struct CreditState {
  Lane lane;
  std::int64_t room_bytes = 0;  ///< at the far end
  /// The input of the packet that it is sending, whose room goes back when that has left.
  std::uint32_t owed_port = nowhere;
  std::uint16_t owed_bytes = 0;
};

/// A connection's start, or its retransmission timer.
struct Alarm {
  Time time;
  std::uint32_t connection;
  std::uint32_t turn = 0;  ///< orders those of one time

  [[nodiscard]] bool operator<(const Alarm& other) const {
    return std::tie(time, turn, connection) > std::tie(other.time, other.turn, other.connection);
  }
};

/// How far a node is in dealing packets to some ports. A round gives each port one.
struct Deal {
  std::uint32_t place = 0;
  std::uint32_t left = 0;  ///< in this round
  std::uint64_t rounds = 0;
};

/// A receiver has all of a connection's data.
struct Delivery {
  Time time;
  std::uint32_t connection;
};

struct State {
  const Wiring& wiring;
  const Rules& rules;
  const Paths& paths;
  bool reports_deliveries = false;  ///< to a replay, which has no use for the queues' histories

  BlockStore blocks;
  std::vector<PortState> ports;
  std::vector<PortRecord> records;
  std::vector<CreditState> credits;  ///< empty under other flow control
  std::vector<Buffer> buffers;       ///< by node
  std::vector<Connection> connections;
  std::vector<Sender> senders;
  std::vector<Outlet> outlets;  ///< those of a sender stand together
  std::vector<Receiver> receivers;
  std::vector<std::priority_queue<Alarm>> alarms;  ///< by partition
  std::vector<Deal> deals;                         ///< two for each choice of ports: of data, and of acknowledgements

  // These two are how partitions tell each other of packets.

  /// `Lane::announced`, by the port at the far end; then the same for the credits' lanes.
  std::vector<std::atomic<std::uint32_t>> announced;
  /// By even and odd window, and by partition: whether packets were sent to it.
  std::array<std::vector<std::atomic<bool>>, 2> has_mail;

  /// Refuses buffers that are too small.
  State(const Paths& all_paths, const Wiring& wired, const Rules& all_rules);

  /// Its routes are among the paths.
  void add(const Connection& connection);
};

}  // namespace tailbound::packets
