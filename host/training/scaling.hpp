#pragma once

// Scaling laws, and a user's own runs. See docs/methods/costs.md.

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "support/numerics/least_squares.hpp"
#include "tailbound/costs.hpp"

namespace tailbound::training {

/// Amdahl's law with a fixed share of communication, or Gustafson's if `weak`.
struct ScalingLaw {
  double serial = 0;
  double comm = 0;
  bool weak = false;

  [[nodiscard]] double efficiency(double ranks) const;
  [[nodiscard]] double max_speedup() const;
  /// The most ranks that meet the target: infinite if all do, and 0 if not even one does.
  [[nodiscard]] double max_ranks(double target_efficiency) const;
};

/// The runs that share their values in the --by columns.
struct RunGroup {
  Row by;
  std::map<double, std::vector<double>> values_by_ranks;  ///< times in seconds, or rates
};

[[nodiscard]] std::vector<RunGroup> read_runs(const ScalingRequest& request, std::vector<std::string>& warnings);

/// `before` is the speedup of the row before, if there is one.
[[nodiscard]] const char* scaling_regime(double speedup, double efficiency, std::optional<double> before);

/// The terms of t = a + b / N + c log2 N.
[[nodiscard]] RelativeFit::Terms scaling_terms(double ranks);

}  // namespace tailbound::training
