#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/base/archive.hpp"

namespace tailbound {
inline namespace support {

/// Sums of vectors of numbers from 0 to 2^63, kept in multiples of 2^-63 so that the order of adding does not matter.
class ExactSums {
 public:
  void add(const std::vector<double>& values) {
    sums_.resize(std::max(sums_.size(), values.size()));
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (values[i] == 0) continue;
      const auto whole = static_cast<std::int64_t>(values[i]);
      sums_[i] += (static_cast<Wide>(whole) << 63) +
                  static_cast<std::int64_t>((values[i] - static_cast<double>(whole)) * 0x1p63);
    }
  }

  void merge(const ExactSums& other) {
    sums_.resize(std::max(sums_.size(), other.sums_.size()));
    for (std::size_t i = 0; i < other.sums_.size(); ++i) sums_[i] += other.sums_[i];
  }

  [[nodiscard]] std::vector<double> totals() const {
    std::vector<double> values(sums_.size());
    std::ranges::transform(sums_, values.begin(), [](Wide sum) { return static_cast<double>(sum) * 0x1p-63; });
    return values;
  }

  friend void transfer(Archive& archive, ExactSums& sums) { archive(sums.sums_); }

 private:
  using Wide = Unsigned128;
  std::vector<Wide> sums_;
};

}  // namespace support
}  // namespace tailbound
