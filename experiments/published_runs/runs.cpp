#include "experiments/published_runs/runs.hpp"

#include <algorithm>

#include "experiments/published_runs/sources.hpp"

namespace published {
namespace {

using namespace tailbound;

Transformer transformer_of(const Shape& shape) {
  Transformer model{.name = shape.name,
                    .layers = shape.layers,
                    .hidden = shape.hidden,
                    .heads = shape.heads,
                    .kv_heads = shape.kv_heads,
                    .ffn = shape.ffn,
                    .gated = shape.gated,
                    .vocab = shape.vocab};
  if (shape.experts > 0) model.experts = {.count = shape.experts, .top_k = shape.top_k, .ffn = shape.ffn};
  return model;
}

TrainingRun job_of(const Source& source, const Plan& plan, const Size& size) {
  const Gpu gpu = Gpu::named(plan.gpu);
  return {.model = transformer_of(*plan.shape),
          .gpu = gpu,
          .gpus = size.gpus,
          .batch = size.batch,
          .seq = plan.seq,
          .plan = plan.plan,
          .stack = {.sequence_parallel = plan.sequence_parallel,
                    .attention = source.attention,
                    .dtype = plan.dtype,
                    .fused = source.fused,
                    .grad_bytes = source.grad_bytes,
                    .overlap = source.overlap},
          .interconnect = {.gpus_per_node = gpu.name == "gb200" ? 72 : 8, .nic_Bps = source.nic_Bps}};
}

}  // namespace

std::vector<Run> all_runs() {
  std::vector<Run> runs;
  for (const Source& source : sources) {
    const std::size_t first = runs.size();
    for (const Plan& plan : source.plans) {
      const std::size_t smallest = runs.size();
      for (const Size& size : plan.sizes)
        runs.push_back({.source = source.name,
                        .paper = source.paper,
                        .job = job_of(source, plan, size),
                        .step_s = size.step_s,
                        .smallest = smallest});
    }
    const double weight = std::min(20 / static_cast<double>(runs.size() - first), 1.0);
    for (std::size_t i = first; i < runs.size(); ++i) runs[i].weight = weight;
  }
  return runs;
}

}  // namespace published
