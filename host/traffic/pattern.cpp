#include "host/traffic/pattern.hpp"

#include <algorithm>
#include <memory>
#include <numeric>

#include "host/collectives/algorithms.hpp"
#include "kernels/random/shuffle.hpp"

namespace tailbound::traffic {

Pattern listed(std::vector<Flow> given) {
  std::ranges::stable_sort(given, {}, &Flow::destination);
  const auto all = std::make_shared<const std::vector<Flow>>(std::move(given));
  const Flow first = all->empty() ? Flow{} : all->front();
  return {.count = static_cast<double>(all->size()),
          .into =
              [all](std::uint32_t destination, std::vector<Flow>& flows) {
                flows.insert(flows.end(), std::ranges::lower_bound(*all, destination, {}, &Flow::destination),
                             std::ranges::upper_bound(*all, destination, {}, &Flow::destination));
              },
          .equal = std::ranges::all_of(
              *all, [&](const Flow& flow) { return flow.bytes == first.bytes && flow.start_s == first.start_s; }),
          .bytes = first.bytes,
          .start_s = first.start_s};
}

Pattern all_to_all(std::uint32_t ranks, double size) {
  return {.count = ranks * (ranks - 1.0),
          .into =
              [=](std::uint32_t destination, std::vector<Flow>& flows) {
                for (std::uint32_t source = 0; source < ranks; ++source) {
                  if (source != destination) flows.push_back({source * ranks + destination, source, destination, size});
                }
              },
          .bytes = size};
}

Pattern rings(std::uint32_t ranks, std::uint32_t length, std::uint32_t stride, double size) {
  const collectives::AlphaBetaCost cost = collectives::ring_allreduce(length);
  std::vector<Flow> flows;
  for (std::uint32_t rank = 0; rank < ranks && length > 1; ++rank) {
    flows.push_back({rank, rank, rank / stride % length == length - 1 ? rank - (length - 1) * stride : rank + stride,
                     cost.sizes * size});
  }
  Pattern pattern = listed(std::move(flows));
  pattern.latencies = cost.rounds;
  return pattern;
}

Pattern permutation(std::uint32_t ranks, double size, kernels::RandomStream stream) {
  std::vector<std::uint32_t> targets(ranks);
  std::iota(targets.begin(), targets.end(), 0);
  std::vector<Flow> flows;
  // One shuffle in e leaves no rank in its place.
  for (std::uint64_t attempt = 0; ranks > 1 && flows.size() < ranks; ++attempt) {
    kernels::shuffle_front(targets, ranks, {stream.seed, stream.step + (attempt << 32)}, kernels::Purpose::permutation);
    flows.clear();
    for (std::uint32_t rank = 0; rank < ranks && targets[rank] != rank; ++rank)
      flows.push_back({rank, rank, targets[rank], size});
  }
  return listed(std::move(flows));
}

}  // namespace tailbound::traffic
