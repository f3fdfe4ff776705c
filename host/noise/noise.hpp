#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "host/noise/distribution.hpp"
#include "tailbound/table.hpp"

namespace tailbound::noise {

/// The noise of one rank.
struct Noise {
  std::string spec;
  Row columns;        ///< its settings, as noise_cv and the like
  Distribution work;  ///< in units of the mean
};

/// One for each combination of the values in a `--noise` spec.
[[nodiscard]] std::vector<Noise> read_noise(std::string_view spec);

}  // namespace tailbound::noise
