// One level of the bit-parallel sweep on vectors: each active vertex ors its neighbours' rows into its own, and the
// bits that are new are counted. Highway includes this file again for each target.

#include <array>
#include <bit>

#include "kernels/backends/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "kernels/backends/cpu/simd_sweep.cpp"
#include <hwy/foreach_target.h>
// Only after foreach_target.h.
#include "kernels/backends/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tailbound::kernels::cpu::HWY_NAMESPACE {

/// Counts the ones of a row. Without a popcount instruction it adds up bytes first, and widens them once.
class Ones {
 public:
  HWY_INLINE Ones() : counts_(hn::Zero(WideTag())) {}
#if HWY_TARGET <= HWY_AVX3_DL
  HWY_INLINE void add(WideVector bits) { counts_ = hn::Add(counts_, hn::PopulationCount(bits)); }
  [[nodiscard]] HWY_INLINE WideVector total() const { return counts_; }
#else
  HWY_INLINE void add(WideVector bits) {
    counts_ = hn::Add(counts_, hn::BitCast(WideTag(), hn::PopulationCount(hn::BitCast(ByteTag(), bits))));
  }
  [[nodiscard]] HWY_INLINE WideVector total() const { return hn::SumsOf8(hn::BitCast(ByteTag(), counts_)); }
#endif

 private:
  using ByteTag = hn::ScalableTag<std::uint8_t>;
  WideVector counts_;
};

template <std::size_t RowWords, bool Weighted>
std::uint64_t sweep_rows(const Level level, std::span<const std::uint32_t> words, std::uint64_t* bits) {
  const WideTag tag;
  constexpr std::size_t width = lanes / 2;
  constexpr std::size_t vectors = RowWords / width;
  using Row = std::array<WideVector, vectors>;
  Row full;
  TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) full[i] = hn::Load(tag, level.full + i * width);
  WideVector reached = hn::Zero(tag);
  for (const std::uint32_t word : words) {
    std::uint64_t finished = 0;
    for (std::uint64_t left = bits[word]; left != 0; left &= left - 1) {
      const std::size_t vertex = std::size_t{word} * 64 + std::countr_zero(left);
      const std::uint64_t* own = level.from + vertex * RowWords;
      Row before;
      TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) before[i] = hn::Load(tag, own + i * width);
      Row row = before;
      const std::uint32_t* const end = level.neighbours + level.offsets[vertex + 1];
      for (const std::uint32_t* link = level.neighbours + level.offsets[vertex]; link != end; ++link) {
        const std::uint64_t* other = level.from + *link * RowWords;
        TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) row[i] =
            hn::Or(row[i], hn::Load(tag, other + i * width));
      }

      Ones ones;
      WideVector missing = hn::Zero(tag);
      TAILBOUND_UNROLL for (std::size_t i = 0; i < vectors; ++i) {
        ones.add(hn::Xor(row[i], before[i]));
        missing = hn::Or(missing, hn::Xor(row[i], full[i]));
        hn::Store(row[i], tag, level.to + vertex * RowWords + i * width);
      }
      WideVector fresh = ones.total();
      if constexpr (Weighted) fresh = hn::MulEven(hn::BitCast(WordTag(), fresh), splat(level.weights[vertex]));
      reached = hn::Add(reached, fresh);
      finished |= left & -left & -std::uint64_t{hn::AllTrue(tag, hn::Eq(missing, hn::Zero(tag)))};
    }
    bits[word] ^= finished;
  }
  return total_of(reached);
}

std::uint64_t sweep_level(const Level& level, std::span<const std::uint32_t> words, std::uint64_t* bits) {
  const auto narrow = level.weights != nullptr ? sweep_rows<8, true> : sweep_rows<8, false>;
  const auto wide = level.weights != nullptr ? sweep_rows<16, true> : sweep_rows<16, false>;
  return (level.row_words == 8 ? narrow : wide)(level, words, bits);
}

void set_sweep_kernels(SimdKernels& kernels) { kernels.sweep_level = sweep_level; }

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace tailbound::kernels::cpu {

HWY_EXPORT(set_sweep_kernels);
void choose_sweep_kernels(SimdKernels& kernels) { HWY_DYNAMIC_DISPATCH(set_sweep_kernels)(kernels); }

}  // namespace tailbound::kernels::cpu
#endif
