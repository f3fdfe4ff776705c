#include "host/noise/families.hpp"

#include <algorithm>
#include <cmath>

#include "host/noise/special.hpp"
#include "support/base/format.hpp"

namespace tailbound::noise {
namespace {

TailProbability swapped(TailProbability probability) { return {probability.above, probability.below}; }

/// The standard exponential, of which the Weibull and the Pareto are functions.
TailProbability exponential_probability(double x) { return swapped(TailProbability::of_log_below(-std::max(x, 0.0))); }
double exponential_quantile(TailProbability probability) { return -swapped(probability).log_below(); }

Distribution normal(const Settings& /*settings*/) {
  return {normal_probability, normal_quantile, 0, 1, infinity, true};
}

Distribution uniform(const Settings& /*settings*/) {
  return {[](double x) { return TailProbability::of_below(std::clamp(x, 0.0, 1.0)); },
          [](TailProbability probability) { return probability.below; }, 0.5, std::sqrt(1.0 / 12)};
}

Distribution exponential(const Settings& /*settings*/) { return {exponential_probability, exponential_quantile, 1, 1}; }

/// exp(shape Z) - 1: the shift changes no time, and keeps the digits of a small shape.
Distribution lognormal(const Settings& settings) {
  const auto cv = settings.find("cv");
  const double plain_shape = std::sqrt(std::log1p(std::pow(cv.value_or(0), 2)));
  const double shape = settings.find("shape").value_or(std::max(plain_shape, 1e-100));
  const double square = shape * shape;
  return {
      [shape](double x) { return x <= -1 ? TailProbability::of_below(0) : normal_probability(std::log1p(x) / shape); },
      [shape](TailProbability probability) { return std::expm1(shape * normal_quantile(probability)); },
      std::expm1(square / 2), std::exp(square / 2) * std::sqrt(std::expm1(square))};
}

Distribution weibull(const Settings& settings) {
  const double shape = settings["shape"];
  const double mean = std::tgamma(1 + 1 / shape);
  return {[shape](double x) { return exponential_probability(std::pow(std::max(x, 0.0), shape)); },
          [shape](TailProbability probability) { return std::pow(exponential_quantile(probability), 1 / shape); }, mean,
          std::sqrt(std::tgamma(1 + 2 / shape) - mean * mean)};
}

/// Shifted to start at 0, like the lognormal.
Distribution pareto(const Settings& settings) {
  const double alpha = settings["alpha"];
  return {[alpha](double x) { return exponential_probability(alpha * std::log1p(std::max(x, 0.0))); },
          [alpha](TailProbability probability) { return std::expm1(exponential_quantile(probability) / alpha); },
          1 / (alpha - 1), alpha > 2 ? std::sqrt(alpha / (alpha - 2)) / (alpha - 1) : infinity, alpha};
}

Distribution student(const Settings& settings) {
  const double degrees = settings["df"];
  return {[degrees](double t) { return student_probability(degrees, t); },
          [degrees](TailProbability probability) { return student_quantile(degrees, probability); }, 0,
          degrees > 2 ? std::sqrt(degrees / (degrees - 2)) : infinity, degrees};
}

}  // namespace

const std::vector<Family>& families() {
  // A tail index of 1 or less has no mean.
  constexpr Domain tail_index{.low = 1, .high = 1e6, .above_low = true};
  static const std::vector<Family> table{
      {"normal", {}, normal},
      {"uniform", {}, uniform},
      {"exponential", {}, exponential},
      {"lognormal", {{"shape", {.low = 1e-6, .high = 10}}}, lognormal},
      {"weibull", {{"shape", {.low = 0.05, .high = 1000}, true}}, weibull},
      {"pareto", {{"alpha", tail_index, true}}, pareto},
      {"student", {{"df", tail_index, true}}, student},
  };
  return table;
}

}  // namespace tailbound::noise
