#include <algorithm>
#include <cmath>

#include "host/noise/empirical.hpp"
#include "kernels/random/philox.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::noise {
namespace {

constexpr double fitted_share = 0.05;
constexpr std::size_t least_fitted = 20;

/// The estimator of Zhang and Stephens (Technometrics 51, 2009): the mean of shape over scale on a grid, weighted by
/// the profile likelihood. It is as sharp as maximum likelihood, and exists for every sample.
TailFit fit_excesses(const std::vector<Atom>& excesses, TailFit fit) {
  const std::vector<Atom> atoms = thinned(excesses);
  const auto shape_at = [&](double ratio) {
    double sum = 0;
    for (const Atom& atom : atoms) sum += atom.weight * std::log1p(ratio * atom.value);
    return sum / fit.samples;
  };
  auto quartile = atoms.begin();
  for (double below = quartile->weight; below < fit.samples / 4;) below += (++quartile)->weight;

  const int points = 30 + static_cast<int>(std::sqrt(fit.samples));
  std::vector<Atom> grid;
  for (int i = 0; i < points; ++i) {
    const double ratio = (std::sqrt(points / (i + 0.5)) - 1) / (3 * quartile->value) - 1 / atoms.back().value;
    const double shape = shape_at(ratio);
    if (shape != 0) grid.push_back({ratio, fit.samples * (std::log(ratio / shape) - shape - 1)});
  }
  const double best = std::ranges::max(grid, {}, &Atom::weight).weight;
  Atom sum{0, 0};
  for (const auto& [ratio, likelihood] : grid) {
    sum = {sum.value + ratio * std::exp(likelihood - best), sum.weight + std::exp(likelihood - best)};
  }
  fit.shape = shape_at(sum.value / sum.weight);
  fit.scale = fit.shape * sum.weight / sum.value;
  fit.shape = std::min(fit.shape, heaviest_shape);
  return fit;
}

Distribution with_mean_one(const Distribution& x) {
  Distribution scaled = around_one(x, 1 / x.mean);
  scaled.resolution = x.resolution;
  return scaled;
}

}  // namespace

Sample::Sample(std::vector<double> values, bool fit_tail) {
  std::uint64_t comparisons = 0;
  std::ranges::sort(values, [&](double a, double b) {
    check_cancelled_at(++comparisons);
    return a < b;
  });
  const auto count = static_cast<double>(values.size());
  const double threshold = values[values.size() - 1 - static_cast<std::size_t>(fitted_share * count)];
  // What differs from the threshold by rounding alone is no excess.
  const auto first_above = std::ranges::upper_bound(values, threshold * (1 + 1e-9));
  const auto end =
      fit_tail && static_cast<std::size_t>(values.end() - first_above) >= least_fitted ? first_above : values.end();
  for (auto value = values.begin(); value != end; ++value)
    body_.push_back({std::min(*value, end == values.end() ? infinity : threshold), 1});
  body_ = thinned(body_);
  for (auto value = end; value != values.end(); ++value) excesses_.push_back({*value - threshold, 1});
  const auto samples = static_cast<double>(excesses_.size());
  if (samples > 0)
    tail_ = fit_excesses(excesses_, {.threshold = threshold, .share = samples / count, .samples = samples});
}

Distribution Sample::distribution() const { return with_mean_one(empirical(body_, tail_)); }

Distribution Sample::resampled(std::uint64_t round) const {
  if (!tail_) return distribution();
  std::vector<Atom> drawn = excesses_;
  for (Atom& atom : drawn) atom.weight = 0;
  for (std::uint32_t i = 0; i < drawn.size(); ++i)
    ++drawn[kernels::draw({0, round}, kernels::Purpose::resample, i).wide(0) % drawn.size()].weight;
  return with_mean_one(empirical(body_, fit_excesses(drawn, *tail_)));
}

}  // namespace tailbound::noise
