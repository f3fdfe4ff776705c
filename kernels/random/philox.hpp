#pragma once

// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3", SC 2011): four random
// words as a pure function of a counter and a key. Any draw can be made anywhere and in any order, which is what lets
// every back end and thread count give the same bytes.

#include "kernels/portable/portable.hpp"

namespace tailbound::kernels {

inline constexpr int philox_rounds = 10;
inline constexpr std::uint32_t philox_multiplier0 = 0xD2511F53;
inline constexpr std::uint32_t philox_multiplier1 = 0xCD9E8D57;
inline constexpr std::uint32_t philox_key_step0 = 0x9E3779B9;
inline constexpr std::uint32_t philox_key_step1 = 0xBB67AE85;

struct alignas(16) Words {
  std::uint32_t w0, w1, w2, w3;

  [[nodiscard]] TAILBOUND_PORTABLE std::uint32_t at(std::uint32_t i) const { return one_of_four(i, w0, w1, w2, w3); }

  /// One of the two 64-bit words.
  [[nodiscard]] TAILBOUND_PORTABLE std::uint64_t wide(std::uint32_t i) const {
    return (i & 1) == 0 ? std::uint64_t{w0} << 32 | w1 : std::uint64_t{w2} << 32 | w3;
  }
};

TAILBOUND_PORTABLE Words load_constant(const Words* address) {
#ifdef __CUDA_ARCH__
  const uint4 value = __ldg(reinterpret_cast<const uint4*>(address));
  return {value.x, value.y, value.z, value.w};
#else
  return *address;
#endif
}

struct RoundKey {
  std::uint32_t key0, key1;
};

TAILBOUND_PORTABLE RoundKey round_key(std::uint64_t key, std::uint32_t round) {
  return {static_cast<std::uint32_t>(key) + round * philox_key_step0,
          static_cast<std::uint32_t>(key >> 32) + round * philox_key_step1};
}

/// Every round's key, worked out beforehand. Passed to a kernel, they are operands that cost no instruction; left to
/// itself, ptxas adds them up again in each pass of a loop.
struct KeySchedule {
  RoundKey rounds[philox_rounds];  ///< a device has no std::array
};

TAILBOUND_PORTABLE RoundKey round_key(const KeySchedule& keys, std::uint32_t round) { return keys.rounds[round]; }

/// `key` is 64 bits, or their `KeySchedule`.
template <class Key>
TAILBOUND_PORTABLE Words philox(Words counter, const Key& key) {
  for (int round = 0; round < philox_rounds; ++round) {
    const auto [key0, key1] = round_key(key, round);
    const Product64 product0 = multiply_wide(counter.w0, philox_multiplier0);
    const Product64 product1 = multiply_wide(counter.w2, philox_multiplier1);
    counter = {product1.high ^ counter.w1 ^ key0, product1.low, product0.high ^ counter.w3 ^ key1, product0.low};
  }
  return counter;
}

/// What a draw is for. The numbers are part of every seeded result: add to them, never change them.
enum class Purpose : std::uint32_t {
  noise = 0,
  order = 1,
  deep_tail = 2,
  sick = 3,
  spike = 4,
  deal_factors = 5,
  fail_links = 6,
  fail_nodes = 7,
  fall_sick = 8,
  recover = 9,
  resample = 10,
  wiring = 11,
  solver_order = 12,
  placement = 13,
  permutation = 14,
  hashing = 15,
  rack = 16,
  operation = 17,
  spike_place = 18,
  sources = 19,
  route_marks = 20,
  marking = 21,
  dealing = 22,
  phase = 23,
  plant = 25,
  fork = 26,
  detour_group = 27,
};

struct RoundPlant;
struct PlantedEvent;

/// A seed and a step: the draws that belong to one step of one run.
struct RandomStream {
  std::uint64_t seed;
  std::uint64_t step;
  const RoundPlant* plant = nullptr;  ///< of the step's round, if the host has fixed some of its draws
  const PlantedEvent* events = nullptr;
};

/// Philox does not multiply words 1 and 3 in its first round, so with the step there, a loop over `index` with steps in
/// SIMD lanes saves a quarter of its multiplications.
TAILBOUND_PORTABLE Words counter_of(std::uint64_t step, Purpose purpose, std::uint32_t index, std::uint32_t part = 0) {
  return {index, static_cast<std::uint32_t>(step), static_cast<std::uint32_t>(purpose) | part << 8,
          static_cast<std::uint32_t>(step >> 32)};
}

/// The words of `index` (a block of ranks, say) in one stream. `part`, below 2^24, asks for more of them.
TAILBOUND_PORTABLE Words draw(RandomStream stream, Purpose purpose, std::uint32_t index, std::uint32_t part = 0) {
  return philox(counter_of(stream.step, purpose, index, part), stream.seed);
}

}  // namespace tailbound::kernels
