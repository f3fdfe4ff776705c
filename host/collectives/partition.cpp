#include <algorithm>

#include "host/collectives/algorithms.hpp"
#include "support/text/units.hpp"

namespace tailbound {
namespace {

void check_partition(const PartitionModel& model) {
  check_field("elements", model.elements, domains::count);
  check_field("ranks", model.ranks, domains::positive_count);
  check_field("block", model.block, domains::positive_count);
}

std::int64_t elements_before(const PartitionModel& model, std::int64_t rank) {
  const std::int64_t rounds = model.elements / model.block / model.ranks;
  const std::int64_t rest = model.elements - rounds * model.ranks * model.block;
  return rounds * rank * model.block + (rank > rest / model.block ? rest : rank * model.block);
}

}  // namespace

RankShare share_of_rank(const PartitionModel& model, std::int64_t rank) {
  check_partition(model);
  check_field("rank", rank, {.unit = Unit::count, .high = static_cast<double>(model.ranks - 1)});
  const std::int64_t before = elements_before(model, rank);
  return {.count = elements_before(model, rank + 1) - before, .displ = before};
}

ScatterGatherResult evaluate(const ScatterGatherModel& model) {
  check_field("inputs", model.inputs, domains::count);
  check_field("outputs", model.outputs, domains::count);
  check_field("element_size", model.element_bytes, domains::size);
  check_field("element_time", model.element_time_s, domains::duration);
  collectives::check_link(model.link);
  const PartitionModel& partition = model.partition;
  // The root has the largest share, and keeps it.
  const std::int64_t kept = share_of_rank(partition, 0).count;
  const std::int64_t blocks = (partition.elements + partition.block - 1) / partition.block;
  const std::int64_t other_ranks_with_work = std::clamp<std::int64_t>(blocks, 1, partition.ranks) - 1;
  const double moved_bytes = static_cast<double>(partition.elements - kept) * model.element_bytes;
  const auto arrays = static_cast<double>(model.inputs + model.outputs);
  const collectives::AlphaBetaCost cost{.rounds = arrays * static_cast<double>(other_ranks_with_work), .sizes = arrays};
  const double compute_s = static_cast<double>(kept) * model.element_time_s;
  return {.out_bytes = moved_bytes * static_cast<double>(model.inputs),
          .back_bytes = moved_bytes * static_cast<double>(model.outputs),
          .messages = cost.rounds,
          .compute_s = compute_s,
          .time_s = compute_s + cost.time_s(model.link, moved_bytes)};
}

}  // namespace tailbound
