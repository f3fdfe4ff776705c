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

/// The factors of stages that are drawn before their pipelines are walked. Each has a vector of steps, so that they
/// stay in the second-level cache.
inline constexpr std::uint32_t tile_factors = 1024;

/// The operations that are walked between two looks for a cancellation: about a millisecond.
inline constexpr std::uint64_t operations_per_look = 1 << 16;

/// Ranks whose work is drawn before their lines of clocks move, so that it stays in the first-level cache.
inline constexpr std::uint32_t tile_work = 2048;

/// Steps that are drawn before they are tallied, so that their times stay in the second-level cache.
inline constexpr std::uint64_t steps_per_tally = 16384;

/// The levels that share a walk. On a damaged 45x45x45 torus, 1, 4 and 8 took 7.7, 5.1 and 4.2 s, and 16 gained
/// nothing.
inline constexpr std::size_t walk_levels = 8;

/// The words of 64 vertices that the first level of a walk takes before the others follow it.
inline constexpr std::size_t stride_words = 16;

/// The levels by which a graph may be deeper than a tree of its degree, and still be swept as an expander.
inline constexpr double expander_slack = 4;

/// The links by which an expander's rows are fetched ahead. Rows of 128 bytes, at random within 4 MB, took 3.0 ns each
/// without it and 2.3 ns with 16 or 32, which is the third-level cache's bandwidth (Zen 3).
inline constexpr std::uint32_t links_ahead = 32;

/// Once this share of all pairs is found, a row is likely to fill from its first two neighbours.
inline constexpr double nearly_full_share = 0.9;

/// Past this many bytes of rows per thread, a batch is swept in two halves of 512 sources. Halves took a quarter longer
/// on a torus and on an expander of 32,768 nodes (EPYC, AVX-512), so they serve only to save memory.
inline constexpr std::size_t wide_row_bytes = std::size_t{256} << 20;

/// The vertices whose own messages start up their trees together. Their list stays in the first-level cache.
inline constexpr std::size_t gathered_vertices = 128;

}  // namespace tailbound::kernels::cpu::tuning
