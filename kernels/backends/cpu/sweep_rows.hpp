#pragma once

// What the two sweepers of the cpu back end share. Each vertex has a row of one bit per source: those that have reached
// it. A level reads one copy of the rows and writes the other. In a bipartite graph with all sources on one side, a
// level changes one side and reads the other, so one copy serves as both.

#include <algorithm>
#include <array>
#include <span>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cpu/huge_array.hpp"
#include "kernels/backends/cpu/simd.hpp"
#include "kernels/backends/cpu/tuning.hpp"

namespace tailbound::kernels::cpu {

/// Sources that all lie in the component [first, end), and fit in a row.
struct ComponentSearch {
  std::span<const std::uint32_t> sources;
  std::uint32_t first;
  std::uint32_t end;
};

/// Turns what the rows hold after each level into what that level reached, and adds that to a batch's result.
class Reached {
 public:
  Reached(const SweepGraph& graph, const ComponentSearch& search, std::vector<std::uint64_t>& by_level)
      : bipartite_(!graph.sides.empty()), sources_(search.sources.size()), by_level_(by_level) {
    for (const std::uint32_t source : search.sources) unfinished_held_[0] += graph.weights[source];
  }

  /// Takes the next level, which visited every vertex that was started and unfinished.
  void add(const LevelSums& sums) {
    add_pushed(sums.held - unfinished_held_[next_side()]);
    unfinished_held_[side_of(levels_)] -= sums.finished * sources_;
  }

  /// Takes the next level, which counted its new bits itself and let no vertex finish.
  void add_pushed(std::uint64_t weight) {
    unfinished_held_[next_side()] += weight;
    total_ += weight;
    by_level_.resize(std::max(by_level_.size(), ++levels_));
    by_level_[levels_ - 1] += weight;
  }

  /// The side that the next level changes: 0 is that of the sources, and the only one unless the graph is bipartite.
  [[nodiscard]] std::size_t next_side() const { return side_of(levels_ + 1); }
  [[nodiscard]] std::uint64_t total() const { return total_; }

 private:
  [[nodiscard]] std::size_t side_of(std::size_t level) const { return bipartite_ ? level % 2 : 0; }

  bool bipartite_;
  std::uint64_t sources_;
  std::vector<std::uint64_t>& by_level_;
  std::size_t levels_ = 0;
  std::uint64_t total_ = 0;
  std::array<std::uint64_t, 2> unfinished_held_{};
};

class SweepRows {
 public:
  explicit SweepRows(const SweepGraph& graph)
      : graph_(graph),
        unit_weights_(std::ranges::all_of(graph.weights, [](std::uint32_t weight) { return weight == 1; })),
        rows_(copies_of(graph) * graph.vertices() * widest_row(graph)) {}

  [[nodiscard]] static std::size_t bytes(const SweepGraph& graph) {
    return copies_of(graph) * graph.vertices() * widest_row(graph) * sizeof(std::uint64_t);
  }

  /// Calls `search` with each part of a batch, whose rows `level` then describes.
  template <class Search>
  void for_each_search(Batch batch, const Search& search) {
    for (std::span left(batch.sources, batch.count); !left.empty();) {
      const auto end = std::ranges::upper_bound(graph_.component_starts, left.front());
      const std::uint32_t first = *std::prev(end);
      const std::size_t most = std::min<std::size_t>(left.size(), std::size_t{64} * widest_row(graph_));
      std::size_t count = 1;
      while (count < most && left[count] >= first && left[count] < *end) ++count;
      words_ = count <= std::size_t{64} * narrow_words ? narrow_words : wide_words;
      full_ = {};
      for (std::size_t i = 0; i < count; ++i) full_[i / 64] |= std::uint64_t{1} << (i % 64);
      search(ComponentSearch{left.first(count), first, *end});
      left = left.subspan(count);
    }
  }

  /// The level that reads the rows as they are after `number - 1` levels.
  [[nodiscard]] Level level(std::size_t number) const {
    return {.offsets = graph_.offsets.data(),
            .neighbours = graph_.neighbours.data(),
            .weights = unit_weights_ ? nullptr : graph_.weights.data(),
            .arcs = graph_.offsets.back(),
            .row_words = words_,
            .from = after(number - 1),
            .to = after(number),
            .full = full_.data(),
            .reads_own_row = number <= 2};
  }

  /// Empties the component's rows in the copy that holds them after that many levels.
  void clear(const ComponentSearch& search, std::size_t levels) const {
    std::fill(after(levels) + std::size_t{search.first} * words_, after(levels) + std::size_t{search.end} * words_, 0);
  }

  /// Empties the first copy but for each source's own bit.
  void seed(const ComponentSearch& search) const {
    clear(search, 0);
    for (std::size_t i = 0; i < search.sources.size(); ++i)
      after(0)[std::size_t{search.sources[i]} * words_ + i / 64] = std::uint64_t{1} << (i % 64);
  }

 private:
  static constexpr std::uint32_t narrow_words = 8;
  static constexpr std::uint32_t wide_words = 16;

  static std::size_t copies_of(const SweepGraph& graph) { return graph.sides.empty() ? 2 : 1; }

  static std::uint32_t widest_row(const SweepGraph& graph) {
    const std::size_t wide_bytes = copies_of(graph) * graph.vertices() * wide_words * sizeof(std::uint64_t);
    return wide_bytes <= tuning::wide_row_bytes ? wide_words : narrow_words;
  }

  [[nodiscard]] std::uint64_t* after(std::size_t levels) const {
    return rows_.data() + (levels & (copies_of(graph_) - 1)) * graph_.vertices() * words_;
  }

  alignas(64) std::array<std::uint64_t, wide_words> full_{};
  const SweepGraph& graph_;
  bool unit_weights_;
  std::uint32_t words_ = wide_words;
  HugeArray<std::uint64_t> rows_;
};

}  // namespace tailbound::kernels::cpu
