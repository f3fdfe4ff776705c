#include "host/train/step_parts.hpp"

#include "host/pipelines/quick_step.hpp"
#include "host/pipelines/sampled_steps.hpp"
#include "host/pipelines/sampling.hpp"
#include "host/stragglers/scenario.hpp"
#include "host/train/pass_times.hpp"

namespace tailbound::train {
namespace {

/// Of the stage with the most.
Weights heaviest_weights(const PlacedRun& placed) {
  Weights heaviest;
  for (std::size_t stage = 0; stage < placed.stage_layers.size(); ++stage) {
    if (const Weights own = placed.stage_weights(stage); own.total() > heaviest.total()) heaviest = own;
  }
  return heaviest;
}

/// What stays exposed of the traffic between replicas.
struct ReplicaTraffic {
  double per_micro_batch_s = 0;
  double per_step_s = 0;
};

/// `stage_s` is what the slowest stage takes for a micro-batch, and `scale` is on all of that traffic.
ReplicaTraffic replica_traffic(const PlacedRun& placed, const Weights& weights, double stage_s,
                               const ForecastConstants& constants, JobLinks& links, double scale) {
  const ParallelPlan& plan = placed.run.plan;
  const auto time_s = [&](Kind kind, double bytes) {
    return links.time_s(kind, bytes * weights.dense, placed.shards_of(placed.dense_copies())) +
           links.time_s(kind, bytes * weights.routed, placed.shards_of(placed.expert_copies()));
  };
  const auto between_shards_s = [&](double parameters, RankGroup copies) {
    const std::int64_t shards = placed.shards_of(copies).ranks;
    return links.time_s(Kind::allreduce, placed.run.stack.grad_bytes * parameters / static_cast<double>(shards),
                        {copies.ranks / shards, copies.stride * shards});
  };
  const double once_s =
      between_shards_s(weights.dense, placed.dense_copies()) + between_shards_s(weights.routed, placed.expert_copies());
  const auto exposed_s = [&](double traffic_s, double micro_batches) {
    return left_exposed_s(scale * traffic_s, placed.run.stack.overlap.dp ? micro_batches * stage_s : 0, constants);
  };
  const double gradients_s =
      time_s(plan.zero == 0 ? Kind::allreduce : Kind::reduce_scatter, placed.run.stack.grad_bytes);
  const double weights_s = plan.zero == 0 ? 0 : time_s(Kind::allgather, 2);
  if (plan.zero == 3) {
    const double each_s = exposed_s(gradients_s + 2 * weights_s, 1);
    return {each_s, exposed_s(gradients_s + 2 * weights_s + once_s, 1) - each_s};
  }
  // A chunk's gradients are ready while the earlier chunks still run the last group of micro-batches.
  const auto stages = static_cast<double>(plan.pp);
  const double window = std::max(stages * (1 - 1 / static_cast<double>(plan.virtual_stages)), 1.0);
  // Sharded gradients cannot add up where they are, so each earlier group of micro-batches reduces its own.
  const std::int64_t earlier_groups = plan.zero == 2 ? (placed.micro_batches - 1) / plan.pp : 0;
  return {.per_step_s = exposed_s(gradients_s + weights_s + once_s, window) +
                        static_cast<double>(earlier_groups) * exposed_s(gradients_s, stages)};
}

/// Each rank of a stage sends its share of the activations. Without sequence parallelism the next stage gathers them.
double stage_transfer_s(const PlacedRun& placed, JobLinks& links) {
  if (placed.run.plan.pp == 1) return 0;
  const double bytes = 2 * placed.tokens * static_cast<double>(placed.run.model.hidden);
  return links.time_s(Kind::send, bytes / placed.tp, placed.pipeline_group()) +
         (placed.run.stack.sequence_parallel ? 0 : links.time_s(Kind::allgather, bytes, placed.tensor_group()));
}

/// Ranks that meet in every layer run their operations together, as far as a pipeline's stage can hold them.
PipelinePlan lockstep_plan(const PlacedRun& placed, double transfer_s) {
  constexpr std::int64_t most_stage_ranks = 1024;
  const ParallelPlan& plan = placed.run.plan;
  std::int64_t stage_ranks = plan.tp;
  for (const std::int64_t together : {plan.tp * plan.cp, lockstep_ranks_of(placed.run)}) {
    if (together <= most_stage_ranks) stage_ranks = together;
  }
  return {.tp = stage_ranks,
          .pp = plan.pp,
          .dp = placed.run.gpus / plan.pp / stage_ranks,
          .micro_batches = placed.micro_batches,
          .virtual_stages = plan.virtual_stages,
          .schedule = plan.schedule,
          .transfer_s = transfer_s};
}

}  // namespace

QuietStep quiet_step(const PlacedRun& placed, const ForecastConstants& constants, JobLinks& links, Context& context,
                     Correction correction, double limit_s) {
  constexpr double update_bytes = 40;  // that the optimizer moves for each parameter
  const TrainingRun& run = placed.run;
  const GpuRates rates = rates_of(run, constants);
  const LayerTimes layer = layer_times(placed, rates, constants, links, correction);
  const double output_s = output_layer_s(placed, rates, constants, correction);
  std::vector<double> stages_s = placed.stage_layers;
  for (double& stage_s : stages_s) stage_s *= layer.total_s();
  stages_s.back() += output_s;

  const Weights weights = heaviest_weights(placed);
  const double slowest_s = std::ranges::max(stages_s);
  const ReplicaTraffic replicas =
      replica_traffic(placed, weights, slowest_s, constants, links, correction.communication);
  // A transfer holds up its stage. One that is overlapped does so only in part, and delays its result instead.
  const double transfer_s = correction.communication * stage_transfer_s(placed, links);
  const double transfers = 2 * static_cast<double>(run.plan.virtual_stages);
  const double sending_s = left_exposed_s(transfers * transfer_s, run.stack.overlap.pp ? slowest_s : 0, constants);
  const double waiting_s = sending_s + replicas.per_micro_batch_s;
  const double unit_s = slowest_s + waiting_s;
  PipelineModel pipeline{.plan = lockstep_plan(placed, std::max(transfer_s - sending_s / transfers, 0.0)),
                         .forward_s = unit_s * layer.forward_s / layer.total_s()};
  pipeline.backward_s = unit_s - pipeline.forward_s;
  pipeline.weight_gradient_share =
      std::min(layer.weight_gradient_s / (layer.total_s() - layer.forward_s) * slowest_s / unit_s, 1.0);
  for (const double stage_s : stages_s)
    pipeline.stage_factors.push_back(std::max((stage_s + waiting_s) / unit_s, pipelines::stage_factor_domain.low));

  const auto micro_batches = static_cast<double>(placed.micro_batches);
  const auto stages = static_cast<double>(run.plan.pp);
  const double layer_passes = micro_batches * static_cast<double>(run.model.layers) / stages;
  StepParts parts{.compute_s = layer_passes * layer.compute_s + micro_batches * output_s / stages,
                  .exposed = {.tp_s = layer_passes * layer.exposed.tp_s,
                              .cp_s = layer_passes * layer.exposed.cp_s,
                              .ep_s = layer_passes * layer.exposed.ep_s,
                              .pp_s = micro_batches * sending_s,
                              .dp_s = micro_batches * replicas.per_micro_batch_s}};
  const double update_s = correction.compute * update_bytes * placed.shard_of(weights, 1) / rates.hbm_Bps;
  if (run.plan.pp > 1) {
    const double least_s = pipelines::least_step_s(pipeline);
    const bool is_out = least_s + update_s + replicas.per_step_s > limit_s * (1 + 1e-9);
    parts.bubble_s =
        (is_out ? least_s : context.runtime().cache<pipelines::QuickSteps>().ideal_s(pipeline)) - parts.total_s();
  }
  parts.compute_s += update_s;
  parts.exposed.dp_s += replicas.per_step_s;
  return {parts, std::move(pipeline)};
}

StepParts step_parts(const PlacedRun& placed, const ForecastConstants& constants, JobLinks& links, Context& context,
                     Correction correction) {
  constexpr double sampling_core_s = 0.6;  // the interval is then far narrower than the forecast's band
  auto [parts, pipeline] = quiet_step(placed, constants, links, context, correction);
  const TrainingRun& run = placed.run;
  if (!run.stragglers) return parts;
  pipeline.stragglers = stragglers::on_nodes(*run.stragglers, links.node_gpus());
  pipeline.noise_lasts = run.noise_lasts;
  pipelines::check_times(pipeline);
  const PipelineResult noisy = context.runtime().cache<pipelines::SampledSteps>().of(
      pipeline, context, sampling_core_s, std::max<std::int64_t>(placed.dp / pipeline.plan.dp, 1));
  const auto added_s = [&](std::optional<double> step_s) {
    // The kernel's floats can round a step without noise to below the ideal.
    return step_s ? std::optional(std::max(*step_s - noisy.ideal_s, 0.0)) : std::nullopt;
  };
  parts.straggler_s = {added_s(noisy.step_s.value).value(), added_s(noisy.step_s.low), added_s(noisy.step_s.high)};
  parts.steps = noisy.steps;
  return parts;
}

}  // namespace tailbound::train
