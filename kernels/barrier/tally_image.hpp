#pragma once

// How a tally files a time, and the plain form in which a device keeps one.

#include <vector>

#include "kernels/portable/portable.hpp"

namespace tailbound::kernels {

inline constexpr std::uint32_t mantissa_bits = 23;
/// The mantissa bits that a bucket ignores, which leaves 13.
inline constexpr std::uint32_t bucket_shift = 10;
inline constexpr std::uint32_t octave_buckets = 1U << (mantissa_bits - bucket_shift);
/// One for each sign and exponent of a float.
inline constexpr std::uint32_t tally_octaves = 512;

/// Buckets ascend with the times.
TAILBOUND_PORTABLE std::uint32_t bucket_of(float time) { return ordered(time) >> bucket_shift; }
TAILBOUND_PORTABLE std::uint32_t octave_of(float time) { return bits_of(time) >> mantissa_bits; }

/// The size of a time in units of its octave's last mantissa bit.
TAILBOUND_PORTABLE std::uint32_t mantissa_of(float time) {
  const std::uint32_t fraction = bits_of(time) & ((1U << mantissa_bits) - 1);
  return octave_of(time) % 256 == 0 ? 2 * fraction : fraction | 1U << mantissa_bits;
}

struct Sum128 {
  std::uint64_t low, high;

  TAILBOUND_PORTABLE void add(Sum128 other) {
    low += other.low;
    high += other.high + (low < other.low ? 1 : 0);
  }
};

struct OctaveSums {
  Sum128 values, squares;
};

/// All of a device's tally but its histogram. An empty one is all zeros.
struct TallyTotals {
  std::uint32_t least_key;  ///< the complement of `ordered`, so that it is a maximum too
  std::uint32_t most_key;
  OctaveSums octaves[tally_octaves];  ///< a device has no std::array

  [[nodiscard]] bool empty() const { return most_key == 0; }
  [[nodiscard]] float least() const { return unordered(~least_key); }
  [[nodiscard]] float most() const { return unordered(most_key); }
};

/// A device's tally, copied to the host.
struct TallyImage {
  TallyTotals totals;
  std::uint32_t first_bucket;
  std::vector<std::uint64_t> buckets;  ///< the octaves from the least time's to the largest's; none if it is empty
};

class StepTally;

/// For code that a device compiler sees, which cannot include `StepTally`.
void merge_into(StepTally& tally, const TallyImage& image);

}  // namespace tailbound::kernels
