#pragma once

// The cost models. Each field is spelled as the flag of that name is (docs/reference.md), so it takes units, lists and
// ranges. An empty field is a flag left out. Each function throws `InputError`.

#include <string>
#include <vector>

#include "tailbound/barrier.hpp"
#include "tailbound/flows.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// A message of m bytes costs latency + m / bandwidth.
struct LinkCost {
  std::string latency{};
  std::string bandwidth{};
  std::string calibration{};  ///< a latency or ping-pong log, which gives whichever of the two is left out
};

struct CollectiveRequest {
  std::string op{};  ///< send, bcast, scatter, gather, allgather, reduce, reduce-scatter, allreduce or alltoall
  std::string ranks{};
  std::string size{};
  std::string total_size{};
  LinkCost link{};
  std::string algorithm{};  ///< names, with commas between
  bool best = false;
  std::string tie{};  ///< two algorithms
};

[[nodiscard]] Report collective(const CollectiveRequest& request);

struct PartitionRequest {
  std::string elements{};
  std::string ranks{};
  std::string layout{};  ///< block, cyclic or block-cyclic:B
  bool bill = false;     ///< the cost of scattering and gathering, in place of the counts
  std::string inputs{};
  std::string outputs{};
  std::string element_size{};
  std::string element_time{};
  LinkCost link{};
};

[[nodiscard]] Report partition(const PartitionRequest& request);

/// Either a law (`serial`), or the runs in `file`.
struct ScalingRequest {
  std::string serial{};
  std::string comm{};
  std::string ranks{};
  std::string target_efficiency{};
  bool weak = false;
  std::string file{};
  std::string work{};
  std::string predict{};
  std::string by{};
  std::string rate_column{};
  std::string rank_column{};
  std::string time_column{};
};

[[nodiscard]] Report scaling(const ScalingRequest& request);

struct CalibrateRequest {
  std::vector<std::string> files{};
  std::string ranks{};
  std::string collective{};
  bool points = false;
  std::string predict{};
  std::string rank_column{};
  std::string time_column{};
};

/// Fits piecewise latency and bandwidth to benchmark output.
[[nodiscard]] Report calibrate(const CalibrateRequest& request);

struct StepRequest {
  std::string compute{};
  std::string overlap{};
  std::string dp{}, dp_bytes{};
  LinkCost link{};
  std::string network_slowdown{};
  std::string tp{}, tp_bytes{}, tp_bandwidth{};
  std::string pp{}, pp_bytes{};
  std::string kernel_mfu{};
  std::string match_mfu{};
  std::string solve{};     ///< network-slowdown or overlap
  BarrierRequest noise{};  ///< its ranks and mean are the step's
  Networks networks{};     ///< with a topology, the flow simulator gives the network slowdown
  std::string routing{};
  std::string placement{};
};

/// The time of a training step, and its share of model FLOPs utilisation (MFU). May throw `RunError` too.
[[nodiscard]] Report step(const StepRequest& request, const RunOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop
