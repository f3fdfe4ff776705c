#pragma once

// Bit-parallel breadth-first search for wide devices (after Then and others, "The more the merrier", VLDB 2014).
//
// Each vertex has a row of one bit a source: those that have reached it. A level ors the neighbours' rows into it, and
// the bits that are new are pairs at that distance. Eight neighbouring threads share a row, 16 bytes each, so each
// neighbour costs one whole 128-byte line. Rows are kept twice, read from one copy and written to the other. A vertex
// is due at a level only if it or a neighbour changed in the last, so on a torus most threads leave after one load, and
// a row that is not due is the same in both copies. See docs/methods/distances.md.

#include <array>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/executor.hpp"
#include "kernels/backends/executor_tuning.hpp"

namespace tailbound::kernels {

/// A thread's part of a row.
struct alignas(16) RowPart {
  std::uint64_t low, high;
};

inline constexpr std::uint32_t part_sources = 128;
inline constexpr std::uint32_t row_parts = batch_sources / part_sources;

/// One copy of the state.
struct SweepCopy {
  RowPart* rows;
  std::uint32_t* due;  ///< the level at which a vertex next reads this copy
};

struct SweepView {
  const std::uint32_t* offsets;
  const std::uint32_t* neighbours;
  const std::uint32_t* weights;

  /// Threads that call this together write the same value.
  TAILBOUND_PORTABLE void wake_around(std::uint32_t vertex, std::uint32_t* due, std::uint32_t level) const {
    due[vertex] = level;
    const std::uint32_t end = load_constant(offsets + vertex + 1);
    for (std::uint32_t i = load_constant(offsets + vertex); i < end; ++i) due[load_constant(neighbours + i)] = level;
  }
};

struct ClearRows {
  static constexpr const char* label = "clear_rows";
  SweepCopy even, odd;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    even.rows[i] = odd.rows[i] = {0, 0};
    if (i % row_parts == 0) even.due[i / row_parts] = odd.due[i / row_parts] = 0;
  }
};

struct ClearCounts {
  static constexpr const char* label = "clear_counts";
  std::uint64_t* counts;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const { counts[i] = 0; }
};

struct SeedSources {
  static constexpr const char* label = "seed_sources";
  SweepView graph;
  const std::uint32_t* sources;
  SweepCopy start;

  TAILBOUND_PORTABLE void operator()(std::uint32_t i) const {
    const std::uint64_t bit = std::uint64_t{1} << (i % 64);
    start.rows[sources[i] * row_parts + i / part_sources] = i % part_sources < 64 ? RowPart{bit, 0} : RowPart{0, bit};
    graph.wake_around(sources[i], start.due, 1);
  }
};

/// Returns the weight newly reached.
struct SweepLevel {
  static constexpr const char* label = "sweep_level";
  SweepView graph;
  SweepCopy from, to;
  std::uint32_t level;
  std::uint64_t* last_change;  ///< the last level that changed a row; reaching a switch adds no weight

  TAILBOUND_PORTABLE std::uint64_t operator()(std::uint32_t i) const {
    const std::uint32_t vertex = i / row_parts;
    if (from.due[vertex] != level) return 0;
    const RowPart before = from.rows[i];
    RowPart after = before;
    if (~(before.low & before.high) != 0) {
      const std::uint32_t end = load_constant(graph.offsets + vertex + 1);
      for (std::uint32_t link = load_constant(graph.offsets + vertex); link < end; ++link) {
        const RowPart other = from.rows[load_constant(graph.neighbours + link) * row_parts + i % row_parts];
        after = {after.low | other.low, after.high | other.high};
      }
    }
    to.rows[i] = after;
    const std::uint32_t reached = count_ones(after.low ^ before.low) + count_ones(after.high ^ before.high);
    if (reached == 0) return 0;
    graph.wake_around(vertex, to.due, level + 1);
    if (*last_change != level) *last_change = level;
    return std::uint64_t{reached} * load_constant(graph.weights + vertex);
  }
};

/// The device memory that a sweeper takes.
inline double executor_sweeper_bytes(const SweepGraph& graph) {
  constexpr std::size_t per_vertex = 2 * row_parts * sizeof(RowPart) + 4 * sizeof(std::uint32_t);
  return static_cast<double>(graph.vertices() * per_vertex + graph.neighbours.size() * sizeof(std::uint32_t));
}

template <class Executor>
class ExecutorSweeper final : public Sweeper {
 public:
  ExecutorSweeper(Executor executor, const SweepGraph& graph)
      : executor_(std::move(executor)), uploads_(executor_), parts_(graph.vertices() * row_parts) {
    const typename Executor::Range range("upload_graph");
    executor_.require_memory("the sweep", executor_sweeper_bytes(graph));
    graph_ = {uploads_(graph.offsets), uploads_(graph.neighbours), uploads_(graph.weights)};
    RowPart* rows = rows_.at_least(std::size_t{2} * parts_).data();
    std::uint32_t* due = due_.at_least(std::size_t{2} * graph.vertices()).data();
    copies_ = {{{rows, due}, {rows + parts_, due + graph.vertices()}}};
  }

  std::vector<std::uint64_t> sweep(Batch batch) override {
    const typename Executor::Range range("sweep_batch");
    auto& sources = sources_.at_least(batch_sources);
    executor_.upload(sources, batch.sources, batch.count);
    executor_.for_each(parts_, ClearRows{copies_[0], copies_[1]});
    executor_.for_each(batch.count, SeedSources{graph_, sources.data(), copies_[0]});

    constexpr std::uint32_t levels = tuning::levels_per_look;
    std::array<std::uint64_t, levels + 1> seen{};  // the levels' weights, and then the last level that changed a row
    auto& counts = counts_.at_least(seen.size());
    std::vector<std::uint64_t> reached;
    do {
      executor_.for_each(levels + 1, ClearCounts{counts.data()});
      for (std::uint32_t i = 0; i < levels; ++i) {
        const auto level = static_cast<std::uint32_t>(reached.size()) + i + 1;
        const SweepLevel step{graph_, copies_[(level - 1) % 2], copies_[level % 2], level, counts.data() + levels};
        executor_.sum(parts_, step, counts.data() + i);
      }
      executor_.download(counts, seen.size(), seen.data());
      reached.insert(reached.end(), seen.begin(), seen.end() - 1);
    } while (seen.back() == reached.size());
    return reached;
  }

 private:
  Executor executor_;
  Uploads<Executor> uploads_;
  std::uint32_t parts_;
  SweepView graph_{};
  std::array<SweepCopy, 2> copies_{};
  Scratch<Executor, RowPart> rows_;
  Scratch<Executor, std::uint32_t> due_;
  Scratch<Executor, std::uint32_t> sources_;
  Scratch<Executor, std::uint64_t> counts_;
};

}  // namespace tailbound::kernels
