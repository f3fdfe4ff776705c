#pragma once

#include <array>

namespace tailbound {
inline namespace support {

/// A linear fit of up to three terms that minimises relative error, with no coefficient below 0.
class RelativeFit {
 public:
  using Terms = std::array<double, 3>;

  /// `value` must be above 0. A term that is 0 at every point is left out.
  void add(const Terms& terms, double value);

  struct Solution {
    Terms coefficients{};
    double squared_error = 0;

    [[nodiscard]] double at(const Terms& terms) const;
  };
  /// Of equally good fits, the one with the earliest and fewest terms.
  [[nodiscard]] Solution solve() const;

 private:
  std::array<Terms, 3> products_{};
  Terms sums_{};
  double points_ = 0;
};

}  // namespace support
}  // namespace tailbound
