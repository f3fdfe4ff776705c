#pragma once

#include <functional>
#include <vector>

#include "host/noise/distribution.hpp"
#include "kernels/random/quantile_table.hpp"

namespace tailbound::noise {

/// Wherever it is checked, a table is within this share of the quantile (or of 1, for smaller quantiles).
inline constexpr double table_tolerance = 2e-6;

/// A bound on the share by which the table and float rounding can move a mean. A cubic's error swings about zero and
/// averages a fifteenth of its peak, and three roundings add up to 6e-8 each.
inline constexpr double sampling_bias = 3e-7;

struct Tabulated {
  std::vector<kernels::Cubic> segments;
  std::vector<kernels::Piece> pieces;
};

/// The probabilities at the far ends of a table.
inline constexpr double deepest_tail = 0x1p-65;

/// Fits a quantile function in the layout of kernels/random/quantile_table.hpp. Its values must fit a float.
[[nodiscard]] Tabulated tabulate(const std::function<double(TailProbability)>& quantile,
                                 double tolerance = table_tolerance);

}  // namespace tailbound::noise
