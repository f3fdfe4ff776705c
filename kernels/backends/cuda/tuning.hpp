#pragma once

// Launch shapes. They follow from the size of a card, not from a measurement on one.

#include <cstdint>

namespace tailbound::kernels::cuda::tuning {

inline constexpr std::uint32_t block_threads = 256;

/// The blocks that must fit on a multiprocessor. Left to aim at more, ptxas spilled a few registers of the sampler.
inline constexpr std::uint32_t least_blocks = 3;

/// Threads that share one segment's maximum: a step of 100,000 ranks has 98 spans.
inline constexpr std::uint32_t segment_threads = 64;

/// A sum's grid strides over its items with at most this many blocks, which is four waves of an H100 and as many atomic
/// additions.
inline constexpr std::uint32_t sum_blocks = 4096;

/// Host threads that draw and tally by turns. The host tallies a step more slowly than the GPU draws one of few ranks.
inline constexpr int sampler_threads = 8;

}  // namespace tailbound::kernels::cuda::tuning
