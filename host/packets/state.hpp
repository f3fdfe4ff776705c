#pragma once

// All that changes during a run. Within a window, only the thread that runs a partition touches that partition's part.

#include <atomic>
#include <queue>
#include <tuple>

#include "host/packets/activity.hpp"
#include "host/packets/channel_sets.hpp"
#include "host/packets/paths.hpp"
#include "host/packets/ports.hpp"
#include "host/packets/transport.hpp"
#include "host/packets/turns.hpp"

namespace tailbound::packets {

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
  std::vector<Flag> busy;  ///< by port: it has a wake, packets on their way or in its queues, or has just sent
  /// By `place_of`. It has only those that the routes so far are long enough to reach.
  std::vector<Channel> channels;
  ChannelSets waiting;               ///< used where a port has several channels
  std::vector<Turns> turns;          ///< by `place_of` the first channel of a class
  std::vector<CreditState> credits;  ///< empty under other flow control
  std::vector<Buffer> buffers;       ///< by node
  std::vector<Connection> connections;
  std::vector<Sender> senders;
  std::vector<Outlet> outlets;  ///< those of a sender stand together
  std::vector<Receiver> receivers;
  std::vector<std::priority_queue<Alarm>> alarms;  ///< by partition
  std::vector<Deal> deals;                         ///< two for each choice of ports: of data, and of acknowledgements
  std::vector<Deal> cable_deals;  ///< four for each router and group of a dragonfly with parallel global cables

  // These two are how partitions tell each other of packets.

  /// `Lane::announced`, by the port at the far end; then the same for the credits' lanes.
  std::vector<std::atomic<std::uint32_t>> announced;
  std::array<Mail, 2> mail;  ///< by even and odd window

  /// Refuses buffers that are too small.
  State(const Paths& all_paths, const Wiring& wired, const Rules& all_rules);

  [[nodiscard]] std::size_t place_of(std::uint32_t port, std::uint32_t channel) const {
    return channel * ports.size() + port;
  }

  /// Its routes are among the paths.
  void add(const Connection& connection);
};

}  // namespace tailbound::packets
