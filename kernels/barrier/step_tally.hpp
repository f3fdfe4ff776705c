#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>
#include <vector>

#include "kernels/backends/cpu/simd.hpp"
#include "kernels/barrier/tally_image.hpp"
#include "support/base/archive.hpp"
#include "tailbound/integer.hpp"

namespace tailbound::kernels {

/// All that is kept of any number of step times: their exact sum and sum of squares, and a histogram of 8,192 buckets
/// per octave. It is all integers, so tallies merge to the same result in any order.
class StepTally {
 public:
  void add(float time);
  void add(std::span<const float> times, const cpu::SimdKernels& simd);
  void merge(const StepTally& other);
  void merge(const TallyImage& image);

  /// Whether the two hold the same count, extremes, sums and histogram.
  [[nodiscard]] bool operator==(const StepTally& other) const;

  [[nodiscard]] std::uint64_t count() const { return count_; }
  [[nodiscard]] double mean() const;
  /// The unbiased one; it needs two times.
  [[nodiscard]] double variance() const;

  /// The lower edge of a bucket, and how many times are at or above it.
  struct Tail {
    float edge = 0;
    std::uint64_t count = 0;
  };
  /// For the bucket that holds the `place`-th largest time, counted from 1.
  [[nodiscard]] Tail tail(std::uint64_t place) const;
  /// The time that the share `above` of the times exceed: the middle of its bucket, so within 0.007%.
  [[nodiscard]] double quantile(double above) const;

  friend void transfer(Archive& archive, StepTally& tally);

 private:
  using Wide = Unsigned128;

  /// Sums in units of the last mantissa bit of one sign and exponent.
  struct Sums {
    Wide values = 0;
    Wide squares = 0;
  };

  [[nodiscard]] Integer sum() const;
  [[nodiscard]] Integer squares() const;
  /// Widens the range of the tally to hold these.
  void cover(float least, float most);

  std::uint64_t count_ = 0;
  float least_ = std::numeric_limits<float>::infinity();
  float most_ = -std::numeric_limits<float>::infinity();
  std::array<Sums, tally_octaves> sums_{};
  std::uint32_t first_bucket_ = 0;
  std::vector<std::uint64_t> buckets_;
};

}  // namespace tailbound::kernels
