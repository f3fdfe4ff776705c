#pragma once

// What lets one header compile for the host and for a GPU. Headers that include this one are C++17, call no libm
// function and are compiled without fused multiply-add, so that every back end computes the same bits.

#include <cstdint>
#include <cstring>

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

TAILBOUND_PORTABLE std::uint32_t bits_of(float value) {
  std::uint32_t bits = 0;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

TAILBOUND_PORTABLE float float_of(std::uint32_t bits) {
  float value = 0;
  memcpy(&value, &bits, sizeof value);
  return value;
}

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

/// Four floats that one instruction loads.
struct alignas(16) Float4 {
  float x, y, z, w;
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
