#include "host/noise/distribution.hpp"

#include <cmath>

namespace tailbound::noise {

Chance Chance::of_log_below(double log_below) { return {std::exp(log_below), -std::expm1(log_below)}; }

double Chance::log_below() const { return above < 0.5 ? std::log1p(-above) : std::log(below); }

Distribution around_one(const Distribution& x, double scale) {
  if (scale == 0) {
    return {.chance = [](double t) { return Chance::of_above(t < 1 ? 1 : 0); },
            .quantile = [](Chance) { return 1.0; },
            .mean = 1,
            .deviation = 0,
            .normal = true};
  }
  return {
      .chance = [chance = x.chance, mean = x.mean, scale](double t) { return chance(mean + (t - 1) / scale); },
      .quantile = [quantile = x.quantile, mean = x.mean, scale](Chance c) { return 1 + scale * (quantile(c) - mean); },
      .mean = 1,
      .deviation = scale * x.deviation,
      .tail_index = x.tail_index,
      .normal = x.normal};
}

}  // namespace tailbound::noise
