#include "host/stragglers/traced_factors.hpp"

#include <span>

#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::stragglers {
namespace {

/// More ranks than there are factors repeat them. Fewer take them from evenly among the fast and the slow.
void append_factors(std::span<const double> own, std::size_t ranks, std::vector<double>& factors) {
  if (ranks >= own.size()) {
    for (std::size_t rank = 0; rank < ranks; ++rank) factors.push_back(own[rank % own.size()]);
    return;
  }
  std::vector<std::size_t> order(own.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t rank) { return own[rank]; });
  std::vector<std::size_t> taken(ranks);
  for (std::size_t i = 0; i < ranks; ++i) taken[i] = order[(2 * i + 1) * own.size() / (2 * ranks)];
  std::ranges::sort(taken);
  for (const std::size_t rank : taken) factors.push_back(own[rank]);
}

}  // namespace

std::shared_ptr<const std::vector<double>> traced_factors(const std::shared_ptr<const noise::Trace>& trace,
                                                          const std::vector<double>& all, std::int64_t ranks,
                                                          std::int64_t stages) {
  if (stages == 1 && ranks >= std::ssize(all)) return {trace, &all};
  require_memory(text_of("a factor from {} for each of {} ranks", trace->name, ranks), 8 * static_cast<double>(ranks));
  const auto first_of = [&](std::int64_t stage) -> std::size_t {
    return std::ranges::lower_bound(trace->places, static_cast<double>(stage) / static_cast<double>(stages)) -
           trace->places.begin();
  };
  std::vector<double> factors;
  factors.reserve(ranks);
  for (std::int64_t stage = 0; stage < stages; ++stage) {
    const std::size_t first = std::min(first_of(stage), all.size() - 1);
    append_factors(std::span(all).subspan(first, std::max(first_of(stage + 1), first + 1) - first), ranks / stages,
                   factors);
  }
  const double mean = mean_of(factors);
  for (double& factor : factors) factor /= mean;
  return std::make_shared<const std::vector<double>>(std::move(factors));
}

}  // namespace tailbound::stragglers
