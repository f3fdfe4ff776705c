#include "host/pipelines/sampled_steps.hpp"

#include <algorithm>
#include <tuple>

#include "host/pipelines/sampling.hpp"

namespace tailbound::pipelines {
namespace {

// The bindings stop compiling when a struct gains a field that the key lacks.

auto key_of(const Stragglers& stragglers) {
  const auto& [noise, spread, node_ranks, sick, spike, racks, steps, replica_noise] = stragglers;
  const auto [count, sick_prob, factor, episode] = sick.value_or(SickNodes());
  const auto [spike_prob, delay_s] = spike.value_or(Spikes());
  return std::tuple(&noise.definition(), spread, node_ranks, count, sick_prob, factor, episode, spike_prob, delay_s,
                    racks ? &racks->noise.definition() : nullptr, racks ? racks->ranks_per_rack : 0, steps,
                    replica_noise ? &replica_noise->definition() : nullptr);
}

auto key_of(const PipelineModel& model) {
  const auto& [plan, forward_s, backward_s, factors, stragglers, lasts, method, quantile, weight_share] = model;
  const auto [tp, pp, dp, micro_batches, virtual_stages, schedule, transfer_s] = plan;
  return std::tuple(tp, pp, dp, micro_batches, virtual_stages, schedule, transfer_s, forward_s, backward_s, factors,
                    stragglers ? std::optional(key_of(*stragglers)) : std::nullopt, lasts, method, quantile,
                    weight_share);
}

}  // namespace

PipelineResult SampledSteps::of(const PipelineModel& model, Context& context, double core_s, std::int64_t copies) {
  constexpr std::size_t most_kept = 256;
  const auto key = key_of(model);
  const auto same = std::ranges::find_if(kept_, [&](const Entry& entry) {
    return entry.core_s == core_s && entry.copies == copies && key_of(entry.model) == key;
  });
  if (same != kept_.end()) return same->result;
  const PipelineResult result = sample(model, context, core_s, copies);
  if (kept_.size() == most_kept) kept_.pop_front();
  kept_.push_back({model, core_s, copies, result});
  return result;
}

}  // namespace tailbound::pipelines
