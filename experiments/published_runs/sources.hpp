#pragma once

#include <cstdint>
#include <vector>

#include "tailbound/training_run.hpp"

namespace published {

struct Shape {
  const char* name;
  std::int64_t layers, hidden, heads, kv_heads, ffn;
  bool gated;
  std::int64_t vocab;
  std::int64_t experts = 0, top_k = 0;
};

struct Size {
  std::int64_t gpus, batch;
  double step_s;
};

/// Runs that differ in their GPUs and batch alone.
struct Plan {
  const Shape* shape;
  const char* gpu;
  std::int64_t seq;
  tailbound::ParallelPlan plan;
  bool sequence_parallel;
  tailbound::Precision dtype;
  std::vector<Size> sizes;
};

/// Runs of one software stack on one cluster.
struct Source {
  const char* name;
  const char* paper;  ///< or repository; the sources of one are left out of a fit together
  double nic_Bps;
  tailbound::AttentionKernel attention;
  bool fused;
  double grad_bytes;
  tailbound::Overlaps overlap;
  std::vector<Plan> plans;
};

extern const std::vector<Source> sources;

}  // namespace published
