#pragma once

// The special functions, behind plain names so that Boost.Math is compiled once.

#include "host/noise/distribution.hpp"

namespace tailbound::noise {

[[nodiscard]] TailProbability normal_probability(double z);
[[nodiscard]] double normal_quantile(TailProbability probability);
/// The probabilities at a time of the latest of `count` independent values once the `dropped` latest are left out, from
/// one's.
[[nodiscard]] TailProbability order_statistic_probability(TailProbability one, double count, double dropped);
[[nodiscard]] TailProbability student_probability(double degrees, double t);
[[nodiscard]] double student_quantile(double degrees, TailProbability probability);

}  // namespace tailbound::noise
