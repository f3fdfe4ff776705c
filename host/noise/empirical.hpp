#pragma once

// Distributions that were measured. See docs/methods/logs.md.

#include <cstdint>
#include <optional>
#include <vector>

#include "host/noise/distribution.hpp"

namespace tailbound::noise {

struct Atom {
  double value;
  double weight;
};

/// Merges ascending atoms into at most a few thousand with the same mean, keeping those near either end apart.
[[nodiscard]] std::vector<Atom> thinned(const std::vector<Atom>& atoms);

/// A generalised Pareto distribution of the excess over a threshold.
struct TailFit {
  double threshold = 0;
  double share = 0;  ///< of the draws that exceed it
  double shape = 0;
  double scale = 0;
  double samples = 0;
};

/// The heaviest shape that a fit may have; at 1 there is no mean.
inline constexpr double heaviest_shape = 0.9;

/// From ascending atoms, and a tail above them all.
[[nodiscard]] Distribution empirical(const std::vector<Atom>& body, const std::optional<TailFit>& tail);

/// A sample, with its top 5% replaced by a fit if that is asked for and there are enough of them.
class Sample {
 public:
  Sample(std::vector<double> values, bool fit_tail);

  [[nodiscard]] const std::optional<TailFit>& tail() const { return tail_; }
  /// Scaled to a mean of 1.
  [[nodiscard]] Distribution distribution() const;
  /// The same with the tail fitted to a draw, with replacement, from its own values.
  [[nodiscard]] Distribution resampled(std::uint64_t round) const;

 private:
  std::vector<Atom> body_;
  std::vector<Atom> excesses_;
  std::optional<TailFit> tail_;
};

}  // namespace tailbound::noise
