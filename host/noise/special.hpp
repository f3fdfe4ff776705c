#pragma once

// The special functions, behind plain names so that Boost.Math is compiled once.

#include "host/noise/distribution.hpp"

namespace tailbound::noise {

[[nodiscard]] Chance normal_chance(double z);
[[nodiscard]] double normal_quantile(Chance chance);
/// The chances at a time of the latest of `count` independent values once the `dropped` latest are left out, from
/// one's.
[[nodiscard]] Chance order_statistic_chance(Chance one, double count, double dropped);
[[nodiscard]] Chance student_chance(double degrees, double t);
[[nodiscard]] double student_quantile(double degrees, Chance chance);

}  // namespace tailbound::noise
