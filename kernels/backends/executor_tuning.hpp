#pragma once

// The shape of the GPU-shaped loops. None of it changes a result. These follow from the size of a card, not from a
// measurement on one: an H100 keeps 132 x 2,048 = 270,336 threads resident.

#include <cstdint>

namespace tailbound::kernels::tuning {

/// The most threads in a launch of the sampler: 15 waves, and at most 2^32 draws, so that it lasts milliseconds.
inline constexpr std::uint32_t sampler_launch_threads = 1U << 22;

/// Clocks side by side where the executor runs on the host, and wants them in its cache.
inline constexpr std::uint32_t host_clocks = 1U << 16;

/// Up to this many spans, one thread takes a step's maximum; beyond, a block of threads does.
inline constexpr std::uint32_t spans_for_one_thread = 32;

/// The levels of the sweep that are queued between two looks at whether it has ended. A level past the end only reads
/// one word a vertex, while a look waits for the device.
inline constexpr std::uint32_t levels_per_look = 8;

}  // namespace tailbound::kernels::tuning
