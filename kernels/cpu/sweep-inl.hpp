// One level of the bit-parallel sweep on vectors: each active vertex ors its neighbours' rows into its own, and the
// bits that are new are counted.

#if defined(TAILBOUND_CPU_SWEEP_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILBOUND_CPU_SWEEP_INL
#undef TAILBOUND_CPU_SWEEP_INL
#else
#define TAILBOUND_CPU_SWEEP_INL
#endif

#include "kernels/cpu/simd.hpp"
#include "kernels/cpu/sums-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tailbound::kernels::cpu::HWY_NAMESPACE {

template <std::size_t RowWords, bool Weighted>
std::uint64_t sweep_rows(const Level level, std::vector<std::uint32_t>& active) {
  const WideTag tag;
  constexpr std::size_t width = lanes / 2;
  constexpr std::size_t vectors = RowWords / width;
  WideVector reached = hn::Zero(tag);
  std::uint32_t* kept = active.data();
  for (const std::uint32_t vertex : active) {
    const std::uint64_t* own = level.from + vertex * RowWords;
    std::array<WideVector, vectors> row;
    TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) row[i] = hn::Load(tag, own + i * width);
    const std::uint32_t end = level.offsets[vertex + 1];
    for (std::uint32_t link = level.offsets[vertex]; link < end; ++link) {
      const std::uint64_t* other = level.from + level.neighbours[link] * RowWords;
      TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) row[i] =
          hn::Or(row[i], hn::Load(tag, other + i * width));
    }

    WideVector fresh = hn::Zero(tag);
    WideVector missing = hn::Zero(tag);
    TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) {
      fresh = hn::Add(fresh, hn::PopulationCount(hn::Xor(row[i], hn::Load(tag, own + i * width))));
      missing = hn::Or(missing, hn::Xor(row[i], hn::Load(tag, level.full + i * width)));
      hn::Store(row[i], tag, level.to + vertex * RowWords + i * width);
    }
    if constexpr (Weighted) fresh = hn::MulEven(hn::BitCast(WordTag(), fresh), splat(level.weights[vertex]));
    reached = hn::Add(reached, fresh);
    *kept = vertex;
    kept += hn::AllTrue(tag, hn::Eq(missing, hn::Zero(tag))) ? 0 : 1;
  }
  active.resize(kept - active.data());
  return total_of(reached);
}

inline std::uint64_t sweep_level(const Level& level, std::vector<std::uint32_t>& active) {
  if (level.weights != nullptr)
    return (level.row_words == 8 ? sweep_rows<8, true> : sweep_rows<16, true>)(level, active);
  return (level.row_words == 8 ? sweep_rows<8, false> : sweep_rows<16, false>)(level, active);
}

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
