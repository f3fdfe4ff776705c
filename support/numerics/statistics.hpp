#pragma once

#include <algorithm>
#include <cmath>
#include <numeric>
#include <vector>

namespace tailbound {
inline namespace support {

// Each takes at least one value.

[[nodiscard]] inline double mean_of(const std::vector<double>& values) {
  return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// With n - 1 degrees of freedom; 0 for one value.
[[nodiscard]] inline double deviation_of(const std::vector<double>& values) {
  const double mean = mean_of(values);
  double squares = 0;
  for (const double value : values) squares += (value - mean) * (value - mean);
  return std::sqrt(squares / std::max(static_cast<double>(values.size()) - 1, 1.0));
}

[[nodiscard]] inline double median_of(std::vector<double> values) {
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return values.size() % 2 == 1 ? *middle : (*middle + *std::max_element(values.begin(), middle)) / 2;
}

/// The median absolute deviation, scaled to be a normal sample's standard deviation.
[[nodiscard]] inline double robust_deviation_of(std::vector<double> values) {
  const double median = median_of(values);
  for (double& value : values) value = std::abs(value - median);
  return 1.4826 * median_of(std::move(values));
}

}  // namespace support
}  // namespace tailbound
