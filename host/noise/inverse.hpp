#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "host/noise/distribution.hpp"

namespace tailbound::noise {

/// The quantile function of a distribution whose probabilities are costly to work out.
///
/// A table asks for ten thousand neighbouring quantiles, which a library root finder would solve one by one. This keeps
/// every point that it has worked out, and answers from those wherever three different cubics through them agree. That
/// takes a few hundred points for a whole table. Elsewhere, as at a jump or an atom, it narrows a bracket.
class Inverse {
 public:
  /// `start` is any typical value, and `tolerance` a share of the quantile (or of 1, for smaller quantiles).
  Inverse(std::function<TailProbability(double)> probability, double start, double tolerance);

  /// The least value that is exceeded with no more than `target.above`.
  [[nodiscard]] double operator()(TailProbability target);

 private:
  struct Point {
    double level;  ///< -log(-log(below)), in which a maximum's quantiles are nearly straight
    double value;
  };

  void add(double value);
  /// The first point at or above `level`.
  [[nodiscard]] std::size_t bracket(double level);
  /// Through `count` points from `first`; nothing unless they exist and their levels are finite and distinct.
  [[nodiscard]] std::optional<double> interpolate(std::ptrdiff_t first, std::ptrdiff_t count, double level) const;

  std::function<TailProbability(double)> probability_;
  double tolerance_;
  std::vector<Point> points_;  // ascending in both members
};

}  // namespace tailbound::noise
