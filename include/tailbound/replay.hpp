#pragma once

// Replays the workloads of SimAI and ASTRA-sim. See docs/methods/replay.md.

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "tailbound/gpu_machine.hpp"
#include "tailbound/packets.hpp"
#include "tailbound/stragglers.hpp"
#include "tailbound/timeline.hpp"

namespace tailbound::replay {
struct WorkloadDefinition;
}

#pragma GCC visibility push(default)
namespace tailbound {

/// What the ranks of a job compute and exchange in one step. An immutable value that is cheap to copy.
class Workload {
 public:
  /// No workload; every question about it is refused.
  Workload();
  /// For the library's own use.
  explicit Workload(replay::WorkloadDefinition definition);
  // It has no moves, so that it is never left empty.
  Workload(const Workload&) = default;
  Workload& operator=(const Workload&) = default;

  [[nodiscard]] std::string name() const;
  /// For the library's own use.
  [[nodiscard]] const replay::WorkloadDefinition& definition() const { return *definition_; }

 private:
  std::shared_ptr<const replay::WorkloadDefinition> definition_;
};

/// One workload for each text file of AICB or ASTRA-sim, and one for the Chakra traces PREFIX.RANK.et of each prefix.
[[nodiscard]] std::vector<Workload> read_workloads(const std::vector<InputFile>& files, Context& context);

struct ReplayModel {
  Workload workload{};
  std::optional<std::int64_t> ranks{};    ///< by default, the workload's own
  double latency_s = 0;                   ///< of each round of messages; with packets, on top of the links' latencies
  std::optional<double> bandwidth_Bps{};  ///< on a fabric, of a link of capacity 1, and by default the network's own
  /// Without a fabric: the bandwidth within a node, of `ranks_per_node` ranks or else 8.
  std::optional<double> nvlink_Bps{};
  std::optional<std::int64_t> ranks_per_node{};
  std::optional<JobFabric> fabric{};        ///< without it, a formula gives each transfer's time
  std::optional<PacketSettings> packets{};  ///< without them, the fabric carries flows
  double tolerance = 0;                     ///< as `FlowModel::tolerance`
  std::optional<Stragglers> stragglers{};
  std::optional<Machine> machine{};  ///< in place of the latency and the bandwidths
};

struct ExposedTime {
  std::string group{};  ///< tp, ep, dp or dp_ep; in a trace, world, pg_NAME, send or cpu; or other_ranks
  double time_s = 0;
};

/// The times up to `ideal_s` are those of a step without noise, on the rank that computes most.
struct ReplayResult {
  std::int64_t ranks = 0;
  double tasks = 0;  ///< of all the ranks
  std::optional<NetworkSummary> network{};
  std::optional<MachineSummary> machine{};
  double bandwidth_Bps = 0;
  std::optional<std::int64_t> virtual_channels{};  ///< where there are packets
  double compute_s = 0;
  double comm_s = 0;                   ///< its collectives and sends, without any wait for other ranks
  double exposed_s = 0;                ///< in which it does not compute
  std::vector<ExposedTime> exposed{};  ///< the same, by what it waits for
  double bubble_s = 0;
  double ideal_s = 0;  ///< the sum of compute, exposed time and bubble
  Estimate step_s{};   ///< the mean under noise, and otherwise `ideal_s`
  std::optional<std::uint64_t> steps{};
  std::optional<double> p50_s{}, p99_s{};  ///< empty where there were too few steps
};

[[nodiscard]] ReplayResult evaluate(const ReplayModel& model, Context& context);
/// Refuses a model that `evaluate` would before it starts to run.
void check(const ReplayModel& model, Context& context);

/// The first step that `evaluate` simulates, without its bubble. Of a large job it has the slowest ranks.
[[nodiscard]] StepTimeline timeline_of(const ReplayModel& model, Context& context);

}  // namespace tailbound
#pragma GCC visibility pop
