#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "host/logs/log_model.hpp"
#include "host/noise/empirical.hpp"
#include "tailbound/table.hpp"

namespace tailbound::noise {

/// What a step log gives a forecast.
struct Trace {
  std::string name;
  double mean_s;
  std::vector<double> factors;
  std::size_t suspects;
  std::size_t samples;
  Sample residuals;
};

[[nodiscard]] Trace make_trace(const std::string& name, logs::LogModel model, bool fit_tail,
                               std::vector<std::string>& warnings);

/// The noise of one rank.
struct Noise {
  std::string spec;
  Row columns;  ///< its settings, as noise_cv and the like
  /// In units of the mean, which only OS noise depends on.
  std::function<Distribution(double mean_s)> work;
  std::function<Noise(double cv)> with_cv;  ///< null unless it has a cv to set
  std::shared_ptr<const Trace> trace;       ///< null unless it comes from a log
  std::uint32_t fingerprint = 0;            ///< of what it read from files
};

/// One for each combination of the values in a `--noise` spec. With `cv_is_sought`, the spec need not give a cv.
[[nodiscard]] std::vector<Noise> read_noise(std::string_view spec, std::vector<std::string>& warnings,
                                            bool cv_is_sought = false);

}  // namespace tailbound::noise
