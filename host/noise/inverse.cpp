#include "host/noise/inverse.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace tailbound::noise {
namespace {

double level_of(TailProbability probability) { return -std::log(std::max(-probability.log_below(), 0.0)); }

}  // namespace

Inverse::Inverse(std::function<TailProbability(double)> probability, double start, double tolerance)
    : probability_(std::move(probability)), tolerance_(tolerance) {
  add(start);
}

void Inverse::add(double value) {
  const auto place = std::ranges::lower_bound(points_, value, {}, &Point::value);
  // Rounding must not be allowed to break the order.
  double level = level_of(probability_(value));
  if (place != points_.end()) level = std::min(level, place->level);
  if (place != points_.begin()) level = std::max(level, std::prev(place)->level);
  points_.insert(place, {level, value});
}

std::size_t Inverse::bracket(double level) {
  const auto stride = [&](double end) {
    return std::max(points_.back().value - points_.front().value, std::max(std::abs(end), 1.0) / 64);
  };
  while (points_.back().level < level) add(points_.back().value + stride(points_.back().value));
  while (points_.front().level >= level) add(points_.front().value - stride(points_.front().value));
  return std::ranges::lower_bound(points_, level, {}, &Point::level) - points_.begin();
}

std::optional<double> Inverse::interpolate(std::ptrdiff_t first, std::ptrdiff_t count, double level) const {
  if (first < 0 || first + count > std::ssize(points_)) return std::nullopt;
  const double base = points_[first].value;
  double sum = 0;
  for (std::ptrdiff_t i = first; i < first + count; ++i) {
    if (!std::isfinite(points_[i].level) || (i > first && points_[i].level == points_[i - 1].level))
      return std::nullopt;
    double term = points_[i].value - base;
    for (std::ptrdiff_t j = first; j < first + count; ++j) {
      if (j != i) term *= (level - points_[j].level) / (points_[i].level - points_[j].level);
    }
    sum += term;
  }
  return base + sum;
}

double Inverse::operator()(TailProbability target) {
  const double level = level_of(target);
  for (int round = 0;; ++round) {
    const auto upper = static_cast<std::ptrdiff_t>(bracket(level));
    const double low = points_[upper - 1].value;
    const double high = points_[upper].value;
    const double slack = tolerance_ * std::max(std::min(std::abs(low), std::abs(high)), 1.0);
    if (high - low <= slack) return high;

    const auto guess = interpolate(upper - 2, 4, level);
    const auto agrees = [&](std::optional<double> other) { return other && std::abs(*other - *guess) <= slack; };
    const bool inside = guess && *guess >= low && *guess <= high;
    if (inside && agrees(interpolate(upper - 3, 4, level)) && agrees(interpolate(upper - 1, 4, level))) return *guess;
    // Every other point halves the bracket, whatever the guesses are worth.
    const bool trust = round % 2 == 1 && inside && *guess > low && *guess < high;
    add(trust ? *guess : low + (high - low) / 2);
  }
}

}  // namespace tailbound::noise
