// The vector types of the target being compiled.

#if defined(TAILBOUND_CPU_VECTORS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILBOUND_CPU_VECTORS_INL
#undef TAILBOUND_CPU_VECTORS_INL
#else
#define TAILBOUND_CPU_VECTORS_INL
#endif

#include <hwy/highway.h>

#include <array>
#include <numeric>

#include "kernels/backends/cpu/tuning.hpp"

HWY_BEFORE_NAMESPACE();
namespace tailbound::kernels::cpu::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using WordTag = hn::ScalableTag<std::uint32_t>;
using FloatTag = hn::ScalableTag<float>;
using WideTag = hn::ScalableTag<std::uint64_t>;
using WordVector = hn::Vec<WordTag>;
using FloatVector = hn::Vec<FloatTag>;
using WideVector = hn::Vec<WideTag>;

inline constexpr std::uint32_t lanes = HWY_LANES(std::uint32_t);

HWY_INLINE WordVector splat(std::uint32_t word) { return hn::Set(WordTag(), word); }
HWY_INLINE FloatVector splat(float value) { return hn::Set(FloatTag(), value); }

/// Modulo 2^64. `SumOfLanes` ends in signed arithmetic under GCC, where that would be undefined.
HWY_INLINE std::uint64_t total_of(WideVector parts) {
  std::array<std::uint64_t, lanes / 2> each;
  hn::StoreU(parts, WideTag(), each.data());
  return std::accumulate(each.begin(), each.end(), std::uint64_t{0});
}

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
