#pragma once

// Constants that change the cpu back end's speed and never a result.

#include <cstddef>
#include <cstdint>

/// Unrolls a short loop whole, so that the vectors it indexes stay in registers. Under ASan they stay in memory, and
/// the unrolled sampler takes four minutes to compile.
#ifdef __SANITIZE_ADDRESS__
#define TAILBOUND_UNROLL
#else
#define TAILBOUND_UNROLL _Pragma("GCC unroll 16")
#endif

namespace tailbound::kernels::cpu::tuning {

/// Blocks of ranks whose words are drawn before any is looked up, so that the look-up's scalar loads do not wait on
/// vector stores.
inline constexpr std::uint32_t tile_blocks = 8;

/// Steps that are drawn before they are tallied, so that their times stay in the second-level cache.
inline constexpr std::uint64_t steps_per_tally = 16384;

/// The levels that share a walk. On a damaged 45x45x45 torus, 1, 4 and 8 took 7.7, 5.1 and 4.2 s, and 16 gained
/// nothing.
inline constexpr std::size_t walk_levels = 8;

/// The words of 64 vertices that the first level of a walk takes before the others follow it.
inline constexpr std::size_t stride_words = 16;

/// Past this many bytes of rows a thread, a batch is swept in two halves of 512 sources. Halves took a quarter longer
/// on a torus and on an expander of 32,768 nodes (EPYC, AVX-512), so they serve only to save memory.
inline constexpr std::size_t wide_row_bytes = std::size_t{256} << 20;

}  // namespace tailbound::kernels::cpu::tuning
