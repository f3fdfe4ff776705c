// `next_clock` on vectors, a line of the grid at a time.

#if defined(TAILBOUND_CPU_CLOCKS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILBOUND_CPU_CLOCKS_INL
#undef TAILBOUND_CPU_CLOCKS_INL
#else
#define TAILBOUND_CPU_CLOCKS_INL
#endif

#include "kernels/backends/cpu/simd.hpp"
#include "kernels/backends/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tailbound::kernels::cpu::HWY_NAMESPACE {

/// `Sides` is -1 without a halo, and otherwise the neighbouring lines, or `any_sides` to read their number at run time.
inline constexpr int any_sides = 99;

template <int Sides>
float advance_lines(const ClockLines step) {
  const FloatTag tag;
  const std::size_t sides = Sides == any_sides ? step.sides : std::max(Sides, 0);
  const FloatVector before = splat(step.pace.latest);
  const FloatVector gate = splat(step.pace.gate);
  const std::size_t last = (step.length - 1) / lanes * lanes;
  const auto in_line = hn::FirstN(tag, step.length - last);
  FloatVector latest = splat(no_time);
  for (std::size_t line = step.first_line; line < step.end_line; ++line) {
    const float* own = step.from + line * step.pitch;
    const float* work = step.work + (line - step.first_line) * step.length;
    float* to = step.to + line * step.pitch;
    std::array<const float*, 2 * most_halo_dims> beside{};
    for (std::size_t side = 0; side < sides; ++side) beside[side] = step.from + step.neighbours[line * sides + side];
    for (std::size_t i = 0; i <= last; i += lanes) {
      FloatVector start = hn::LoadU(tag, own + i);
      if constexpr (Sides >= 0)
        start = hn::Max(start, hn::Max(hn::LoadU(tag, own + i - 1), hn::LoadU(tag, own + i + 1)));
      for (std::size_t side = 0; side < sides; side += 2)
        start = hn::Max(start, hn::Max(hn::LoadU(tag, beside[side] + i), hn::LoadU(tag, beside[side + 1] + i)));
      const FloatVector clock = hn::Add(hn::Max(hn::Sub(start, before), gate), hn::LoadU(tag, work + i));
      hn::StoreU(clock, tag, to + i);
      latest = hn::Max(latest, i < last ? clock : hn::IfThenElse(in_line, clock, latest));
    }
  }
  // Apart from the loop above, where these loads would wait for the vectors that were just stored.
  for (std::size_t line = step.first_line; line < step.end_line; ++line) {
    float* to = step.to + line * step.pitch;
    to[-1] = to[step.length - 1];
    to[step.length] = to[0];
  }
  return hn::GetLane(hn::MaxOfLanes(tag, latest));
}

inline float advance_clocks(const ClockLines& step) {
  if (!step.halo) return advance_lines<-1>(step);
  return (step.sides == 2 ? advance_lines<2> : step.sides == 4 ? advance_lines<4> : advance_lines<any_sides>)(step);
}

inline std::size_t keep_at_least(const float* values, std::size_t count, float threshold, float* kept) {
  const FloatTag tag;
  std::size_t size = 0;
  for (std::size_t i = 0; i < count; i += lanes) {
    if (hn::AllTrue(tag, hn::Lt(hn::LoadU(tag, values + i), splat(threshold)))) continue;
    for (std::size_t j = i; j < std::min<std::size_t>(i + lanes, count); ++j) {
      kept[size] = values[j];
      size += values[j] >= threshold ? 1 : 0;
    }
  }
  return size;
}

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
