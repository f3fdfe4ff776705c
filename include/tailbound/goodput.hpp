#pragma once

// The share of its time in which a job makes progress that it keeps, when nodes fail. See docs/methods/goodput.md.

#include <cstdint>
#include <optional>

#include "tailbound/context.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

struct GoodputModel {
  std::int64_t nodes = 0;
  double node_mtbf_s = 0;              ///< one node's mean time between failures
  double save_s = 0;                   ///< for which a checkpoint stops the job
  double restart_s = 0;                ///< to load it again; a failure can strike this too
  double downtime_s = 0;               ///< from a failure until the restart begins; none can strike this
  std::optional<double> interval_s{};  ///< the work between two checkpoints; by default the best
};

struct GoodputResult {
  double mtbf_s = 0;  ///< of the whole job
  double interval_s = 0;
  double goodput = 1;
};

[[nodiscard]] GoodputResult evaluate(const GoodputModel& model, Context& context);

}  // namespace tailbound
#pragma GCC visibility pop
