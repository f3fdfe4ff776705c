#include "support/numerics/least_squares.hpp"

#include <algorithm>
#include <numeric>

namespace tailbound {
inline namespace support {

void RelativeFit::add(const Terms& terms, double value) {
  for (std::size_t i = 0; i < terms.size(); ++i) {
    for (std::size_t j = 0; j < terms.size(); ++j) products_[i][j] += terms[i] / value * (terms[j] / value);
    sums_[i] += terms[i] / value;
  }
  ++points_;
}

double RelativeFit::Solution::at(const Terms& terms) const {
  return std::inner_product(terms.begin(), terms.end(), coefficients.begin(), 0.0);
}

RelativeFit::Solution RelativeFit::solve() const {
  // The best fit is the free one over some subset of the terms, and there are only seven.
  Solution best{.squared_error = points_};
  for (const unsigned subset : {1, 2, 4, 3, 5, 6, 7}) {
    auto matrix = products_;
    Terms x = sums_;
    bool sound = true;
    for (std::size_t i = 0; i < x.size() && sound; ++i) {
      if ((subset >> i & 1) == 0) continue;
      sound = matrix[i][i] > 1e-12 * products_[i][i];
      for (std::size_t row = 0; row < x.size() && sound; ++row) {
        const double factor = row == i ? 0 : matrix[row][i] / matrix[i][i];
        for (std::size_t j = 0; j < x.size(); ++j) matrix[row][j] -= factor * matrix[i][j];
        x[row] -= factor * x[i];
      }
    }
    if (!sound) continue;
    for (std::size_t i = 0; i < x.size(); ++i) x[i] = (subset >> i & 1) == 0 ? 0 : x[i] / matrix[i][i];
    const double error = points_ - Solution{x}.at(sums_);
    if (std::ranges::min(x) >= 0 && error < best.squared_error - 1e-13 * points_) best = {x, std::max(error, 0.0)};
  }
  return best;
}

}  // namespace support
}  // namespace tailbound
