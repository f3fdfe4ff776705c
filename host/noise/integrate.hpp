#pragma once

#include <functional>

#include "host/noise/distribution.hpp"

namespace tailbound::noise {

/// What `excess` must know of a distribution to find all of it.
struct Outline {
  double width = 0;  ///< about that of its body
  double reach = 0;  ///< no mode lies farther than this from the start
  double tail_index = infinity;
  double tolerance = 1e-13;  ///< of each part of the integral
};

/// The integral of `tail` from 0 to infinity, to about 1e-12. With `tail(u)` the probability of exceeding t + u, that
/// is the mean excess over t. It may jump, but must not rise.
[[nodiscard]] double excess(const std::function<double(double)>& tail, const Outline& outline);

}  // namespace tailbound::noise
