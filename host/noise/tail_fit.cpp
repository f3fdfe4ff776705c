#include "host/noise/tail_fit.hpp"

#include <algorithm>
#include <cmath>

namespace tailbound::noise {
namespace {

/// A true generalised Pareto sample exceeds this in fewer than 1% of tries.
constexpr double most_misfit = 9;

/// The statistic of Berk and Jones: the least likely count of values above any one of them, as a negative
/// log-likelihood. It sees a few far values as well as a bend in the middle.
double misfit_of(std::span<const double> top, const TailFit& fit) {
  const auto count = static_cast<double>(top.size());
  double worst = 0;
  for (std::size_t i = 0; i < top.size(); ++i) {
    const double seen = (count - static_cast<double>(i) - 0.5) / count;
    const double fitted = std::clamp(fit.beyond(top[i] - fit.threshold), 1e-300, 1 - 1e-12);
    worst =
        std::max(worst, count * (seen * std::log(seen / fitted) + (1 - seen) * std::log((1 - seen) / (1 - fitted))));
  }
  return worst;
}

std::optional<TailFit> tested_fit(std::span<const double> top, double threshold, double count) {
  top = {std::ranges::upper_bound(top, threshold * (1 + 1e-9)), top.end()};
  if (top.size() < least_fitted) return std::nullopt;
  std::vector<Atom> excesses;
  excesses.reserve(top.size());
  for (const double value : top) excesses.push_back({value - threshold, 1});
  const auto samples = static_cast<double>(top.size());
  const TailFit fit = fit_excesses(excesses, {.threshold = threshold, .share = samples / count, .samples = samples});
  return misfit_of(top, fit) <= most_misfit ? std::optional(fit) : std::nullopt;
}

/// How many values lie above the highest gap, as pauses lie above the noise; all of them if there is none. The spacing
/// below the i-th largest value, times i, is exponential with a mean that changes slowly.
std::size_t count_above_gap(std::span<const double> top) {
  constexpr std::size_t compared = 30;
  constexpr double wide = 20;
  constexpr double least_gap = 0.005;
  const auto spacing = [&](std::size_t i) { return top[top.size() - i] - top[top.size() - i - 1]; };
  for (std::size_t i = 1; i + compared < top.size(); ++i) {
    if (spacing(i) < least_gap) continue;
    double usual = 0;
    for (std::size_t j = i + 1; j <= i + compared; ++j) usual += static_cast<double>(j) * spacing(j) / compared;
    if (static_cast<double>(i) * spacing(i) > wide * usual) return i;
  }
  return top.size();
}

/// The most values of which a tenth at most could come from the noise below them, if that went on falling exponentially
/// as it does in the lowest third of `top`. Half of all if none stand out so.
std::size_t count_above_noise(std::span<const double> top) {
  constexpr std::size_t least_standing_out = 3;
  const double scale = (top[top.size() / 3] - top.front()) / std::log(1.5);
  for (std::size_t count = top.size() / 2; scale > 0 && count >= least_standing_out; --count) {
    const double from_noise =
        static_cast<double>(top.size()) * std::exp((top.front() - top[top.size() - count]) / scale);
    if (10 * from_noise <= static_cast<double>(count)) return count;
  }
  return top.size() / 2;
}

/// A shape within two standard errors of 0 is no evidence of a power law, and gives way to an exponential tail.
TailFit without_chance_power_law(TailFit fit) {
  if (fit.shape <= 0 || fit.shape > 2 / std::sqrt(fit.samples)) return fit;
  fit.scale /= 1 - fit.shape;
  fit.shape = -1e-6;
  return fit;
}

}  // namespace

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

std::optional<TailFit> choose_tail(std::span<const double> top, double threshold, double count) {
  if (const auto whole = tested_fit(top, threshold, count)) return whole;
  // Noise and pauses together can pass for a power law, so the threshold must be clear of the noise.
  for (std::size_t values = std::min(count_above_gap(top) - 1, count_above_noise(top)); values >= least_fitted;
       values = values * 2 / 3) {
    if (const auto fit = tested_fit(top, top[top.size() - 1 - values], count)) return without_chance_power_law(*fit);
  }
  return std::nullopt;
}

}  // namespace tailbound::noise
