// Shortest paths to `path_lanes` destinations at once, on vectors.

#if defined(TAILBOUND_CPU_PATHS_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef TAILBOUND_CPU_PATHS_INL
#undef TAILBOUND_CPU_PATHS_INL
#else
#define TAILBOUND_CPU_PATHS_INL
#endif

#include "kernels/backends/cpu/simd.hpp"
#include "kernels/backends/cpu/vectors-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace tailbound::kernels::cpu::HWY_NAMESPACE {

// Signed, as only AVX-512 compares unsigned words.
using DistanceTag = hn::ScalableTag<std::int32_t>;
using DistanceVector = hn::Vec<DistanceTag>;
inline constexpr std::size_t path_vectors = path_lanes / lanes;

HWY_INLINE DistanceVector distance_of(std::uint32_t word) { return hn::BitCast(DistanceTag(), splat(word)); }

HWY_INLINE DistanceVector row_part(const std::uint32_t* rows, std::size_t vertex, std::size_t part) {
  return hn::BitCast(DistanceTag(), hn::Load(WordTag(), rows + vertex * path_lanes + part * lanes));
}

HWY_INLINE void set_row_part(DistanceVector value, std::uint32_t* rows, std::size_t vertex, std::size_t part) {
  hn::Store(hn::BitCast(WordTag(), value), WordTag(), rows + vertex * path_lanes + part * lanes);
}

inline bool relax_rows(const PathRows& rows, std::uint32_t vertices, bool downwards) {
  const auto [offsets, heads, lengths, distances, stale] = rows;
  bool changed = false;
  for (std::uint32_t turn = 0; turn < vertices; ++turn) {
    const std::uint32_t vertex = downwards ? vertices - 1 - turn : turn;
    if (stale[vertex] == 0) continue;
    stale[vertex] = 0;
    std::array<DistanceVector, path_vectors> best;
    TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) best[i] = row_part(distances, vertex, i);
    const std::size_t first = offsets[vertex];
    const std::size_t end = offsets[vertex + 1];
    for (std::size_t arc = first; arc < end; ++arc) {
      const DistanceVector length = distance_of(lengths[arc]);
      TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) {
        best[i] = hn::Min(best[i], hn::Add(length, row_part(distances, heads[arc], i)));
      }
    }
    DistanceVector differing = hn::Zero(DistanceTag());
    TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) {
      differing = hn::Or(differing, hn::Xor(best[i], row_part(distances, vertex, i)));
    }
    if (hn::AllTrue(DistanceTag(), hn::Eq(differing, hn::Zero(DistanceTag())))) continue;
    TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) set_row_part(best[i], distances, vertex, i);
    for (std::size_t arc = first; arc < end; ++arc) stale[heads[arc]] = 1;
    changed = true;
  }
  return changed;
}

inline void choose_parents(const PathRows& rows, std::uint32_t vertices, std::uint32_t* parents) {
  for (std::uint32_t vertex = 0; vertex < vertices; ++vertex) {
    std::array<DistanceVector, path_vectors> best;
    std::array<DistanceVector, path_vectors> arcs;
    TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) {
      // Nothing beats a destination's own 0.
      best[i] = hn::IfThenZeroElse(hn::Eq(row_part(rows.distances, vertex, i), hn::Zero(DistanceTag())),
                                   distance_of(no_path));
      arcs[i] = distance_of(no_arc);
    }
    for (std::uint32_t arc = rows.offsets[vertex], end = rows.offsets[vertex + 1]; arc < end; ++arc) {
      const DistanceVector length = distance_of(rows.lengths[arc]);
      TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) {
        const DistanceVector way = hn::Add(length, row_part(rows.distances, rows.heads[arc], i));
        arcs[i] = hn::IfThenElse(hn::Lt(way, best[i]), distance_of(arc), arcs[i]);
        best[i] = hn::Min(best[i], way);
      }
    }
    TAILBOUND_UNROLL for (std::size_t i = 0; i < path_vectors; ++i) set_row_part(arcs[i], parents, vertex, i);
  }
}

}  // namespace tailbound::kernels::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
