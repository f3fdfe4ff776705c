// The arithmetic of a tally on vectors. Floats within eight octaves are all integers below 2^31 once scaled by a power
// of two, so their sums and their squares' sums are exact in 64-bit lanes.

#if defined(TAILBOUND_CPU_SUMS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILBOUND_CPU_SUMS_INL
#undef TAILBOUND_CPU_SUMS_INL
#else
#define TAILBOUND_CPU_SUMS_INL
#endif

#include "kernels/backends/cpu/simd.hpp"
#include "kernels/backends/cpu/vectors-inl.hpp"
#include "kernels/portable/portable.hpp"

HWY_BEFORE_NAMESPACE();
namespace tailbound::kernels::cpu::HWY_NAMESPACE {

inline FloatSums sum_floats(const float* values, std::size_t count) {
  const FloatTag tag;
  FloatVector least = hn::LoadU(tag, values);
  FloatVector most = least;
  for (std::size_t i = 0; i < count; i += lanes) {
    least = hn::Min(least, hn::LoadU(tag, values + i));
    most = hn::Max(most, hn::LoadU(tag, values + i));
  }
  FloatSums sums{.least = hn::GetLane(hn::MinOfLanes(tag, least)), .most = hn::GetLane(hn::MaxOfLanes(tag, most))};
  const std::uint32_t exponent = bits_of(sums.least) >> 23;
  sums.summed = sums.least > 0x1p-100F && (bits_of(sums.most) >> 23) - exponent < 8;
  if (!sums.summed) return sums;

  const FloatVector scale = splat(float_of((2 * 127 + 23 - exponent) << 23));
  // Each sum is kept modulo 2^64 and beside it the sum of the upper halves, which together give that of the lower.
  WideVector pairs = hn::Zero(WideTag());
  WideVector odds = pairs;
  WideVector squares = pairs;
  WideVector squares_high = pairs;
  for (std::size_t i = 0; i < count; i += lanes) {
    const WordVector even = hn::BitCast(
        WordTag(), hn::ConvertTo(hn::RebindToSigned<WordTag>(), hn::Mul(hn::LoadU(tag, values + i), scale)));
    const WideVector odd = hn::ShiftRight<32>(hn::BitCast(WideTag(), even));
    const WideVector two_squares =
        hn::Add(hn::MulEven(even, even), hn::MulEven(hn::BitCast(WordTag(), odd), hn::BitCast(WordTag(), odd)));
    pairs = hn::Add(pairs, hn::BitCast(WideTag(), even));
    odds = hn::Add(odds, odd);
    squares = hn::Add(squares, two_squares);
    squares_high = hn::Add(squares_high, hn::ShiftRight<32>(two_squares));
  }
  sums.sum = total_of(pairs) - (total_of(odds) << 32) + total_of(odds);
  sums.squares_high = total_of(squares_high);
  sums.squares_low = total_of(squares) - (sums.squares_high << 32);
  return sums;
}

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
