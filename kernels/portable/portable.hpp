#pragma once

// What lets one header compile for the host and for a GPU. Headers that include this one are C++17, call no libm
// function and are compiled without fused multiply-add, so that every back end computes the same bits.

#include <cstdint>

#if defined(__CUDACC__) || defined(__HIPCC__)
#define TAILBOUND_PORTABLE __host__ __device__ inline
#else
#define TAILBOUND_PORTABLE inline
#endif

namespace tailbound::kernels {

/// Below every time; the start of a maximum.
inline constexpr float no_time = -3.0e38F;

template <class T>
TAILBOUND_PORTABLE T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T>
TAILBOUND_PORTABLE T smaller(T a, T b) {
  return b < a ? b : a;
}

/// `count / size`, rounded up.
template <class T>
TAILBOUND_PORTABLE T groups_of(T count, T size) {
  return count / size + (count % size == 0 ? 0 : 1);
}

/// The same bits as another type. HIP has the builtin, but not the library's `memcpy`, on a device.
template <class To, class From>
TAILBOUND_PORTABLE To same_bits(From from) {
  static_assert(sizeof(To) == sizeof(From));
  To to = 0;
  __builtin_memcpy(&to, &from, sizeof to);
  return to;
}

TAILBOUND_PORTABLE std::uint32_t bits_of(float value) { return same_bits<std::uint32_t>(value); }
TAILBOUND_PORTABLE float float_of(std::uint32_t bits) { return same_bits<float>(bits); }

inline constexpr std::uint32_t sign_bit = 1U << 31;

/// An integer that sorts as the floats do, and back.
TAILBOUND_PORTABLE std::uint32_t ordered(float value) {
  return (bits_of(value) & sign_bit) == 0 ? bits_of(value) | sign_bit : ~bits_of(value);
}
TAILBOUND_PORTABLE float unordered(std::uint32_t key) {
  return float_of((key & sign_bit) != 0 ? key ^ sign_bit : ~key);
}

TAILBOUND_PORTABLE std::uint32_t count_ones(std::uint64_t word) {
#ifdef __CUDA_ARCH__
  return __popcll(word);
#else
  return __builtin_popcountll(word);
#endif
}

/// The place of the lowest set bit. `word` is not 0.
TAILBOUND_PORTABLE std::uint32_t lowest_bit(std::uint32_t word) {
#ifdef __CUDA_ARCH__
  return __ffs(word) - 1;
#else
  return __builtin_ctz(word);
#endif
}

struct Product64 {
  std::uint32_t high, low;
};

TAILBOUND_PORTABLE Product64 multiply_wide(std::uint32_t a, std::uint32_t b) {
#ifdef __CUDA_ARCH__
  // Written as a 64-bit product, it costs a needless addition as well.
  return {__umulhi(a, b), a * b};
#else
  const std::uint64_t product = std::uint64_t{a} * b;
  return {static_cast<std::uint32_t>(product >> 32), static_cast<std::uint32_t>(product)};
#endif
}

/// Element `i % 4`, selected without indexing, which would move the four out of a GPU's registers.
template <class T>
TAILBOUND_PORTABLE T one_of_four(std::uint32_t i, T first, T second, T third, T fourth) {
  const T even = (i & 2) == 0 ? first : third;
  const T odd = (i & 2) == 0 ? second : fourth;
  return (i & 1) == 0 ? even : odd;
}

/// Four floats that one instruction loads.
struct alignas(16) Float4 {
  float x, y, z, w;

  [[nodiscard]] TAILBOUND_PORTABLE float at(std::uint32_t i) const { return one_of_four(i, x, y, z, w); }
};

/// Loads what no kernel writes; a GPU takes it through its read-only cache.
template <class T>
TAILBOUND_PORTABLE T load_constant(const T* address) {
#ifdef __CUDA_ARCH__
  return __ldg(address);
#else
  return *address;
#endif
}

TAILBOUND_PORTABLE Float4 load_constant(const Float4* address) {
#ifdef __CUDA_ARCH__
  const float4 value = __ldg(reinterpret_cast<const float4*>(address));
  return {value.x, value.y, value.z, value.w};
#else
  return *address;
#endif
}

}  // namespace tailbound::kernels
