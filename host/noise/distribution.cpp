#include "host/noise/distribution.hpp"

#include <cmath>

namespace tailbound::noise {

TailProbability TailProbability::of_log_below(double log_below) {
  return {std::exp(log_below), -std::expm1(log_below)};
}

double TailProbability::log_below() const { return above < 0.5 ? std::log1p(-above) : std::log(below); }

Distribution around_one(const Distribution& x, double scale) {
  if (scale == 0) {
    return {.probability = [](double t) { return TailProbability::of_above(t < 1 ? 1 : 0); },
            .quantile = [](TailProbability) { return 1.0; },
            .mean = 1,
            .deviation = 0,
            .normal = true};
  }
  return {.probability = [probability = x.probability, mean = x.mean,
                          scale](double t) { return probability(mean + (t - 1) / scale); },
          .quantile = [quantile = x.quantile, mean = x.mean,
                       scale](TailProbability c) { return 1 + scale * (quantile(c) - mean); },
          .mean = 1,
          .deviation = scale * x.deviation,
          .tail_index = x.tail_index,
          .normal = x.normal};
}

}  // namespace tailbound::noise
