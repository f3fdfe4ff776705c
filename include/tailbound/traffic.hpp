#pragma once

// Flows under max-min fair sharing and real routing. See docs/methods/flows.md.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "tailbound/network.hpp"

namespace tailbound::traffic {
struct SwitchTables;
}

#pragma GCC visibility push(default)
namespace tailbound {

/// Every rank sends `size_bytes` to every other.
struct AllToAllTraffic {};

/// Every rank sends `size_bytes` to another, drawn at random.
struct PermutationTraffic {};

/// Ring all-reduces of a buffer of `size_bytes`, all at once.
struct RingAllReduceTraffic {
  std::optional<std::int64_t> ring_ranks{};  ///< by default, one ring of all the ranks
};

/// Every rank sends `size_bytes` to the one so many further on, and the last ones to the first.
struct ShiftTraffic {
  std::int64_t by = 1;
};

/// The ranks from 1 on send `size_bytes` to rank 0.
struct IncastTraffic {
  std::optional<std::int64_t> senders{};  ///< by default, all the others
};

/// Every rank sends `size_bytes` to another, so that the distances have the largest sum.
struct LongestMatchingTraffic {};

struct Transfer {
  std::int64_t source = 0;  ///< ranks
  std::int64_t destination = 0;
  double bytes = 0;
  double start_s = 0;
  std::string job{};
  std::string traffic_class{};  ///< packets of different classes have queues of their own; flows share links alike
};

struct TransferList {
  std::string name = "the flows";
  std::vector<Transfer> transfers{};
};

/// Reads a table of source, destination, bytes and perhaps start_s, job and class, a flow file of HPCC's, or a
/// connection matrix of htsim's. A rank is given by its number, or by its endpoint's name or label, and must be among
/// the first `ranks`.
[[nodiscard]] TransferList read_transfers(const InputFile& file, const Network& network, Context& context,
                                          std::optional<std::int64_t> ranks = {});

using Traffic = std::variant<AllToAllTraffic, PermutationTraffic, RingAllReduceTraffic, TransferList, ShiftTraffic,
                             IncastTraffic, LongestMatchingTraffic>;

enum class Routing {
  ecmp,      ///< hashes each flow onto one shortest path
  spray,     ///< splits it over all of them
  minimal,   ///< one side after another on a grid, local-global-local on a dragonfly, and elsewhere as `spray`
  valiant,   ///< splits it evenly over way-points, and goes to each and on from it as `minimal`
  adaptive,  ///< for packets alone: each takes the shortest queue among its shortest paths, or a dragonfly's detour
  best,      ///< for a `FlowModel` alone: splits flows over any paths, so that the last ends soonest
  tables,    ///< follows `JobFabric::routes`
  dmodk,     ///< on a whole, generated Clos: each switch picks its uplink by the destination's number
};

/// The forwarding tables of an InfiniBand fabric's switches. It is an immutable value that is cheap to copy.
class ForwardingTables {
 public:
  /// What dump_fts or ibroute prints, or OpenSM's opensm-lfts.dump.
  [[nodiscard]] static ForwardingTables read(const InputFile& file, Context& context);
  // It has no moves, so that it is never left empty.
  ForwardingTables(const ForwardingTables&) = default;
  ForwardingTables& operator=(const ForwardingTables&) = default;
  bool operator==(const ForwardingTables&) const = default;

  [[nodiscard]] std::string name() const;
  /// For the library's own use.
  [[nodiscard]] const traffic::SwitchTables& switches() const { return *switches_; }

 private:
  explicit ForwardingTables(traffic::SwitchTables switches);

  std::shared_ptr<const traffic::SwitchTables> switches_;
};

enum class RankPlacement {
  packed,  ///< in the order of `Network::with_endpoints`, or else of a dump's host names, or else of the nodes
  random,
};

/// A job's place on a network.
struct JobFabric {
  Network network{};
  /// By default `tables` where there are `routes`, `spray` for the packets of the preset `uec`, and otherwise `ecmp`.
  std::optional<Routing> routing{};
  RankPlacement placement = RankPlacement::packed;
  std::optional<std::int64_t> qps{};  ///< `ecmp` hashes a flow as so many parts, each on its own
  std::optional<ForwardingTables> routes{};
};

struct FlowModel {
  JobFabric fabric = JobFabric();
  Traffic pattern{};
  /// The pattern runs in each group of so many ranks at once. The last groups may be smaller. Not for a list.
  std::optional<std::int64_t> group{};
  std::optional<std::int64_t> stride{};   ///< between the ranks of a group; by default they are consecutive
  std::optional<std::int64_t> ranks{};    ///< by default, one on every endpoint
  std::optional<double> size_bytes{};     ///< for all but a list
  std::optional<double> bandwidth_Bps{};  ///< of a link of capacity 1; by default the network's own
  double latency_s = 0;
  /// A change of rates may wait for this share of the time of the flows that it touches, so that events share the work.
  double tolerance = 0;
  /// `Routing::best` works until its time is this close to its bound; by default towards 1%, within fixed work.
  std::optional<double> gap{};
  std::optional<double> max_time_s{};  ///< ends that work early, once there is a routing
  bool force_events = false;  ///< simulates events even for equal flows, whose time follows from the links' loads
  bool finds_bound = true;    ///< asks for an all-to-all's `FlowResult::lower_bound_s`, which can take longest
  bool list_cables = false;   ///< asks for `FlowResult::cables`
  bool list_flows = false;    ///< asks for `FlowResult::by_flow`
  bool list_jobs = false;     ///< asks for `FlowResult::by_job`
};

struct FlowTime {
  std::string source{}, destination{};              ///< the endpoints' names, before any random placement
  std::string source_label{}, destination_label{};  ///< in an InfiniBand dump, their hosts and adapters
  std::string job{};
  double bytes = 0;
  double start_s = 0;
  double time_s = 0;  ///< from its own start
};

/// Its times run from the start of its first flow.
struct JobTime {
  std::string job{};
  double flows = 0;
  double start_s = 0;
  double time_s = 0;
  double alone_s = 0;  ///< on the same paths, without the other jobs
};

struct FlowResult {
  NetworkSummary network = NetworkSummary();
  std::int64_t ranks = 0;
  double bandwidth_Bps = 0;
  double flows = 0;
  double time_s = 0;   ///< from the first start to the last end
  double ideal_s = 0;  ///< what the busiest endpoint needs for its own bytes, from their starts
  std::optional<double> slowdown{};
  /// Under any routing: of all-to-all without latency, or with `Routing::best` of any pattern, with its latency.
  std::optional<double> lower_bound_s{};
  std::optional<double> gap{};  ///< with `Routing::best`: the time's excess over that bound, as a share
  bool used_events = false;
  std::vector<CableLoad> cables{};  ///< the most loaded first, in seconds
  std::vector<FlowTime> by_flow{};  ///< in the order of their list
  std::vector<JobTime> by_job{};
};

[[nodiscard]] FlowResult evaluate(const FlowModel& model, Context& context);
/// Refuses what `evaluate` would, so that a series can be checked before any of it is run.
void check(const FlowModel& model, Context& context);

}  // namespace tailbound
#pragma GCC visibility pop
