#pragma once

// Flows under max-min fair sharing and real routing. See docs/methods/flows.md.

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tailbound/network.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Every rank sends `size_bytes` to every other.
struct AllToAllTraffic {};

/// Every rank sends `size_bytes` to another, drawn at random.
struct PermutationTraffic {};

/// Ring all-reduces of a buffer of `size_bytes`, all at once.
struct RingAllReduceTraffic {
  std::optional<std::int64_t> ring_ranks{};  ///< by default, one ring of all the ranks
  std::int64_t stride = 1;                   ///< between the ranks of a ring
};

struct Transfer {
  std::int64_t source = 0;  ///< ranks
  std::int64_t destination = 0;
  double bytes = 0;
  double start_s = 0;
};

struct TransferList {
  std::string name = "the flows";
  std::vector<Transfer> transfers{};
};

/// Reads a table of source, destination, bytes and perhaps start_s. Rank r is the network's r-th endpoint, by name,
/// label or number, and must be among the first `ranks`.
[[nodiscard]] TransferList read_transfers(const InputFile& file, const Network& network, Context& context,
                                          std::optional<std::int64_t> ranks = {});

using Traffic = std::variant<AllToAllTraffic, PermutationTraffic, RingAllReduceTraffic, TransferList>;

enum class Routing {
  ecmp,   ///< hashes each flow onto one shortest path
  spray,  ///< splits it over all of them
};

enum class RankPlacement { packed, random };

/// A job's place on a network.
struct JobFabric {
  Network network{};
  Routing routing = Routing::ecmp;
  RankPlacement placement = RankPlacement::packed;
};

struct FlowModel {
  JobFabric fabric{};
  Traffic pattern{};
  std::optional<std::int64_t> ranks{};    ///< by default, one on every endpoint
  std::optional<double> size_bytes{};     ///< for all but a list
  std::optional<double> bandwidth_Bps{};  ///< of a link of capacity 1; by default the network's own
  double latency_s = 0;
  bool force_events = false;  ///< simulates events even for equal flows, whose time follows from the links' loads
  bool list_cables = false;   ///< asks for `FlowResult::cables`
};

struct FlowResult {
  NetworkSummary network{};
  std::int64_t ranks = 0;
  double bandwidth_Bps = 0;
  double flows = 0;
  double time_s = 0;
  double ideal_s = 0;  ///< what the busiest endpoint needs for its own bytes
  std::optional<double> slowdown{};
  std::optional<double> lower_bound_s{};  ///< of all-to-all, under any routing
  bool used_events = false;
  std::vector<CableLoad> cables{};  ///< the most loaded first, in seconds
};

[[nodiscard]] FlowResult evaluate(const FlowModel& model, Context& context);
/// Refuses what `evaluate` would, so that a series can be checked before any of it is run.
void check(const FlowModel& model, Context& context);

}  // namespace tailbound
#pragma GCC visibility pop
