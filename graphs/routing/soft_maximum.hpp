#pragma once

#include <vector>

namespace tailbound::graphs {

/// A smooth stand-in for the largest load. A load that is short of the largest by the share 1 / `sharpness` counts for
/// about 1 / e of it.
struct SoftMaximum {
  double sharpness = 1;

  /// Each load's share of it. They add up to 1.
  [[nodiscard]] std::vector<double> shares(const std::vector<double>& loads) const;

  /// How far to move along `change`, from 0 to 1: to its least value, or somewhat past that, but never uphill in all.
  /// The search starts from `guess`.
  [[nodiscard]] double good_step(const std::vector<double>& loads, const std::vector<double>& change,
                                 double guess) const;
};

}  // namespace tailbound::graphs
