#include "graphs/routing/soft_maximum.hpp"

#include <algorithm>
#include <numeric>

#include "support/numerics/roots.hpp"

namespace tailbound::graphs {
namespace {

constexpr double power = 32;
/// Going past the best step sheds the poor early routes sooner. It took three of eight trial networks 40% to 60% less
/// time, and none more.
constexpr double overshoot = 1.5;

/// (1 + x / 32)^32 stands for e^x, as it is quicker, and the same on every processor. It takes x / 32.
double weight_of(double part) {
  double weight = std::clamp(1 + part, 0.45, 1e6);
  for (int i = 0; i < 5; ++i) weight *= weight;
  return weight;
}

}  // namespace

std::vector<double> SoftMaximum::shares(const std::vector<double>& loads) const {
  const double top = std::ranges::max(loads);
  const double scale = top > 0 ? sharpness / power / top : 0;
  std::vector<double> weights(loads.size());
  std::ranges::transform(loads, weights.begin(), [&](double load) { return weight_of(scale * (load - top)); });
  const double per_weight = 1 / std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight *= per_weight;
  return weights;
}

double SoftMaximum::good_step(const std::vector<double>& loads, const std::vector<double>& change, double guess) const {
  const double top = std::ranges::max(loads);
  const double scale = sharpness / power / top;
  const auto slope = [&](double step) {
    double sum = 0;
    double total = 0;
    for (std::size_t link = 0; link < loads.size(); ++link) {
      const double weight = weight_of(scale * (loads[link] + step * change[link] - top));
      sum += weight * change[link];
      total += weight;
    }
    return sum / total;
  };
  const RootEnd start{0, slope(0)};
  if (start.excess >= 0) return 0;
  const auto ends = enclose_root(slope, start, std::clamp(guess, 1e-6, 1.0), 1);
  if (!ends) return 1;
  const double best = last_within(slope, *ends, 0.3);
  const double further = std::min(overshoot * best, 1.0);
  // Beyond the least value the rise can be a wall, so the fall before it must outweigh it, as far as the slopes tell.
  return best * start.excess + (further - best) * slope(further) < 0 ? further : best;
}

}  // namespace tailbound::graphs
