#pragma once

// Bit-parallel breadth-first search for wide devices (after Then and others, "The more the merrier", VLDB 2014).
//
// Each vertex has a row of one bit per source: those that have reached it. A level ors the neighbours' rows into it,
// and the bits that are new are pairs at that distance. Eight neighbouring threads share a row, 16 bytes each, so each
// neighbour costs one whole 128-byte line. Rows are kept twice, read from one copy and written to the other.
//
// As in direction-optimising search (Beamer, Asanovic and Patterson, SC 2012), a level takes the cheapest way. In the
// first levels rows are nearly empty, and those that changed push their few bits to their neighbours. Later a vertex
// pulls, and stops once its row is full. It is due only if it or a neighbour changed in the level before, so on a torus
// most threads leave after one load, and a row that is not due is the same in both copies. Where most vertices changed,
// all are due and none has to be woken. See docs/methods/distances.md.

#include "kernels/backends/executor.hpp"
#include "kernels/sweep/sweep_graph.hpp"

namespace tailbound::kernels {

/// A thread's part of a row.
struct alignas(16) RowPart {
  std::uint64_t low, high;
};

inline constexpr std::uint32_t part_sources = 128;
inline constexpr std::uint32_t row_parts = batch_sources / part_sources;

/// What one level found.
struct LevelCount {
  std::uint64_t weight = 0;
  std::uint64_t changed = 0;  ///< vertices; reaching a switch changes it and adds no weight

  TAILBOUND_PORTABLE void merge(const LevelCount& other) {
    weight += other.weight;
    changed += other.changed;
  }
};

/// One level of one batch. The first has the number 1.
struct SweepLevelView {
  const std::uint32_t* offsets;
  const std::uint32_t* neighbours;
  const std::uint32_t* weights;
  std::uint32_t vertices;
  std::uint32_t sources;
  std::uint32_t* spreads_at;  ///< for each vertex, the level after the last one that changed it
  std::uint32_t* due_at;
  RowPart* from;
  RowPart* to;
  std::uint32_t level;
  LevelCount* count;  ///< this level's, which follows that of the level before

  [[nodiscard]] TAILBOUND_PORTABLE bool all_are_due() const { return 2 * count[-1].changed >= vertices; }

  template <class Visit>
  TAILBOUND_PORTABLE void for_neighbours(std::uint32_t vertex, const Visit& visit) const {
    const std::uint32_t end = load_constant(offsets + vertex + 1);
    for (std::uint32_t link = load_constant(offsets + vertex); link < end; ++link)
      visit(load_constant(neighbours + link));
  }
};

struct SeedSources {
  static constexpr const char* label = "seed_sources";
  SweepLevelView first;
  const std::uint32_t* sources;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const std::uint64_t bit = std::uint64_t{1} << (i % 64);
    first.from[sources[i] * row_parts + i / part_sources] = i % part_sources < 64 ? RowPart{bit, 0} : RowPart{0, bit};
    first.spreads_at[sources[i]] = first.level;
  }
};

/// A thread takes a part of a row.
struct PushRows {
  static constexpr const char* label = "push_rows";
  SweepLevelView view;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const std::uint32_t vertex = i / row_parts;
    if (view.spreads_at[vertex] != view.level) return;
    const RowPart part = view.from[i];
    if ((part.low | part.high) == 0) return;
    store_relaxed(view.due_at + vertex, view.level);
    view.for_neighbours(vertex, [&](std::uint32_t neighbour) {
      RowPart* const other = view.to + neighbour * row_parts + i % row_parts;
      if (part.low != 0) atomic_or(&other->low, part.low);
      if (part.high != 0) atomic_or(&other->high, part.high);
      store_relaxed(view.due_at + neighbour, view.level);
    });
  }
};

/// A thread takes a vertex.
struct WakeNeighbours {
  static constexpr const char* label = "wake_neighbours";
  SweepLevelView view;

  TAILBOUND_PORTABLE void operator()(std::uint32_t vertex) const {
    if (view.count[-1].changed == 0 || view.all_are_due() || view.spreads_at[vertex] != view.level) return;
    store_relaxed(view.due_at + vertex, view.level);
    view.for_neighbours(vertex, [&](std::uint32_t neighbour) { store_relaxed(view.due_at + neighbour, view.level); });
  }
};

/// Completes the rows that are due, and counts their new bits. A thread takes parts of rows.
struct SweepLevel {
  static constexpr const char* label = "sweep_level";
  SweepLevelView view;
  bool pushed;

  /// The bits of the batch's sources among the 64 from `first`.
  [[nodiscard]] TAILBOUND_PORTABLE std::uint64_t source_bits(std::uint32_t first) const {
    if (view.sources <= first) return 0;
    return view.sources - first >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << (view.sources - first)) - 1;
  }

  [[nodiscard]] TAILBOUND_PORTABLE RowPart pulled(std::uint32_t i, RowPart row) const {
    constexpr std::uint32_t loads_in_flight = 4;
    const std::uint32_t part = i % row_parts;
    const RowPart full{source_bits(part * part_sources), source_bits(part * part_sources + 64)};
    const std::uint32_t end = load_constant(view.offsets + i / row_parts + 1);
    std::uint32_t link = load_constant(view.offsets + i / row_parts);
    for (; link < end && (row.low != full.low || row.high != full.high); link += loads_in_flight) {
      // Past the end it takes the last neighbour again, from the cache, which saves a branch before each load.
      for (std::uint32_t ahead = 0; ahead < loads_in_flight; ++ahead) {
        const std::uint32_t neighbour = load_constant(view.neighbours + smaller(link + ahead, end - 1));
        const RowPart other = view.from[neighbour * row_parts + part];
        row = {row.low | other.low, row.high | other.high};
      }
    }
    return row;
  }

  TAILBOUND_PORTABLE void complete(std::uint32_t i, LevelCount& found) const {
    const RowPart before = view.from[i];
    const RowPart after =
        pushed ? RowPart{before.low | view.to[i].low, before.high | view.to[i].high} : pulled(i, before);
    view.to[i] = after;
    const std::uint32_t reached = count_ones(after.low ^ before.low) + count_ones(after.high ^ before.high);
    if (reached == 0) return;
    found.weight += std::uint64_t{reached} * load_constant(view.weights + i / row_parts);
    if (atomic_exchange(view.spreads_at + i / row_parts, view.level + 1) != view.level + 1) ++found.changed;
  }

  template <class Team>
  TAILBOUND_PORTABLE void operator()(const Team& team) const {
    if (view.count[-1].changed == 0) return;
    const bool all_are_due = view.all_are_due();
    reduce_share<LevelCount>(
        team, view.vertices * row_parts,
        [&](std::uint32_t i, LevelCount& found) {
          if (all_are_due || view.due_at[i / row_parts] == view.level) complete(i, found);
        },
        [&](const LevelCount& found) {
          if (found.changed != 0) atomic_add(&view.count->changed, found.changed);
          if (found.weight != 0) atomic_add(&view.count->weight, found.weight);
        });
  }
};

}  // namespace tailbound::kernels
