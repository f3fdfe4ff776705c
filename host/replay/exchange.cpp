#include "host/collectives/algorithms.hpp"
#include "host/replay/carrier.hpp"

namespace tailbound::replay {
namespace {

/// In multiples of the whole buffer.
collectives::AlphaBetaCost best_cost(Collective collective, double ranks, double bytes, const LinkModel& link) {
  const collectives::Operation& operation =
      collectives::operation_named(collective == Collective::barrier ? "allreduce" : name_of(collective));
  std::vector<collectives::AlphaBetaCost> costs;
  for (const collectives::Algorithm& algorithm : operation.algorithms) {
    costs.push_back(algorithm.cost(ranks));
    if (!operation.whole_buffer) costs.back().sizes /= ranks;
  }
  return std::ranges::min(costs, {}, [&](const collectives::AlphaBetaCost& cost) {
    return std::pair(cost.time_s(link, bytes), cost.rounds);
  });
}

}  // namespace

Exchange exchange_of(const Task& collective, const TaskGraph& graph, std::uint32_t group, const LinkModel& link) {
  const std::vector<std::uint32_t>& ranks = graph.groups[group].ranks;
  const auto count = static_cast<double>(ranks.size());
  const Collective kind = collective.collective;
  if (kind == Collective::alltoall) return {Shape::all_to_all, ranks, group, count - 1, collective.amount / count};
  const collectives::AlphaBetaCost cost = kind == Collective::allreduce ? collectives::ring_allreduce(count)
                                          : kind == Collective::allgather || kind == Collective::reduce_scatter
                                              ? collectives::ring_reduce_scatter(count)
                                              : best_cost(kind, count, collective.amount, link);
  return {Shape::ring, ranks, group, cost.rounds, cost.sizes * collective.amount};
}

}  // namespace tailbound::replay
