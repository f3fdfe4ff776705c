// Bit-parallel breadth-first search for a CPU (after Then and others, "The more the merrier", VLDB 2014).
//
// Each vertex has a row of one bit a source: those that have reached it. A level ors the neighbours' rows into it, and
// the bits that are new are pairs at that distance. The sources of a batch lie close together, so a vertex hears from
// the last of them soon after the first, and only that band of started and unfinished vertices is visited. In a
// bipartite graph with all sources on one side, a level changes one side and reads the other: it visits half the band,
// and needs no second copy of the rows. The band is walked in the order of the vertices' numbers, so that rows stream
// through the cache. Where neighbours have nearby numbers, several levels share one walk, each trailing the one before,
// so that a row comes from memory once for all of them. See docs/methods/distances.md.

#include "kernels/backends/cpu/band_sweeper.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "kernels/backends/cpu/huge_array.hpp"
#include "kernels/backends/cpu/tuning.hpp"
#include "kernels/backends/cpu/vertex_set.hpp"

namespace tailbound::kernels::cpu {
namespace {

constexpr std::uint32_t narrow_words = 8;
constexpr std::uint32_t wide_words = 16;

std::size_t copies_of(const SweepGraph& graph) { return graph.sides.empty() ? 2 : 1; }

std::uint32_t row_words_of(const SweepGraph& graph) {
  const std::size_t wide_bytes = copies_of(graph) * graph.vertices() * wide_words * sizeof(std::uint64_t);
  return wide_bytes <= tuning::wide_row_bytes ? wide_words : narrow_words;
}

/// For each word of a `VertexSet`, the last word that holds a neighbour of any vertex up to it.
std::vector<std::uint32_t> reach_of_words(const SweepGraph& graph) {
  std::vector<std::uint32_t> reach(graph.vertices() / 64 + 1);
  std::uint32_t farthest = 0;
  for (std::uint32_t vertex = 0; vertex < graph.vertices(); ++vertex) {
    farthest = std::max(farthest, vertex);
    for (std::uint32_t link = graph.offsets[vertex]; link < graph.offsets[vertex + 1]; ++link)
      farthest = std::max(farthest, graph.neighbours[link]);
    reach[vertex / 64] = farthest / 64;
  }
  reach.back() = reach.size() - 1;
  return reach;
}

std::size_t levels_in_a_walk(const std::vector<std::uint32_t>& reach) {
  std::size_t widest = 0;
  for (std::size_t word = 0; word < reach.size(); ++word) widest = std::max(widest, reach[word] - word);
  return widest * 8 <= reach.size() ? tuning::walk_levels : 1;
}

/// The vertices of one component, shell by shell outwards from a set of sources.
class Shells {
 public:
  explicit Shells(const SweepGraph& graph) : graph_(graph), order_(graph.vertices() + 1), met_(graph.vertices()) {}

  void start(std::span<const std::uint32_t> sources, std::uint32_t first_vertex, std::uint32_t end_vertex) {
    std::fill(met_.begin() + first_vertex, met_.begin() + end_vertex, 0);
    for (const std::uint32_t source : sources) met_[source] = 1;
    std::ranges::copy(sources, order_.begin());
    shell_start_ = 0;
    shell_end_ = sources.size();
    vertices_ = end_vertex - first_vertex;
  }

  std::span<const std::uint32_t> next() {
    std::size_t end = shell_end_;
    for (std::size_t i = shell_start_; i < shell_end_ && end < vertices_; ++i) {
      const std::uint32_t last = graph_.offsets[order_[i] + 1];
      for (std::uint32_t link = graph_.offsets[order_[i]]; link < last; ++link) {
        // Without a branch, which would be mispredicted a third of the time.
        const std::uint32_t neighbour = graph_.neighbours[link];
        order_[end] = neighbour;
        end += 1 - met_[neighbour];
        met_[neighbour] = 1;
      }
    }
    shell_start_ = std::exchange(shell_end_, end);
    return {order_.data() + shell_start_, shell_end_ - shell_start_};
  }

  [[nodiscard]] bool ended() const { return shell_end_ == vertices_; }

 private:
  const SweepGraph& graph_;
  std::vector<std::uint32_t> order_;
  std::vector<std::uint16_t> met_;  // not bytes: a store to one could alias the pointers, and force their reload
  std::size_t shell_start_ = 0;
  std::size_t shell_end_ = 0;
  std::size_t vertices_ = 0;
};

class BandSweeper final : public Sweeper {
 public:
  BandSweeper(const SimdKernels& simd, const SweepGraph& graph)
      : simd_(simd),
        graph_(graph),
        unit_weights_(std::ranges::all_of(graph.weights, [](std::uint32_t weight) { return weight == 1; })),
        row_words_(row_words_of(graph)),
        rows_(copies_of(graph) * graph.vertices() * row_words_),
        reach_(reach_of_words(graph)),
        walk_(levels_in_a_walk(reach_)),
        starting_(walk_.size() * reach_.size()),
        shells_(graph),
        active_{VertexSet(graph.vertices()), VertexSet(graph.vertices())} {}

  std::vector<std::uint64_t> sweep(Batch batch) override {
    std::vector<std::uint64_t> reached;
    for (std::span left(batch.sources, batch.count); !left.empty();) {
      const auto end = std::ranges::upper_bound(graph_.component_starts, left.front());
      const std::uint32_t first = *std::prev(end);
      std::size_t count = 1;
      while (count < std::min<std::size_t>(left.size(), std::size_t{64} * row_words_) && left[count] >= first &&
             left[count] < *end)
        ++count;
      search(left.first(count), first, *end, reached);
      left = left.subspan(count);
    }
    return reached;
  }

 private:
  /// Searches from sources that all lie in the component [first, end).
  void search(std::span<const std::uint32_t> sources, std::uint32_t first, std::uint32_t end,
              std::vector<std::uint64_t>& reached) {
    const bool bipartite = !graph_.sides.empty();
    const std::size_t words = sources.size() <= std::size_t{64} * narrow_words ? narrow_words : wide_words;
    const std::array copies{rows_.data(), rows_.data() + (bipartite ? 0 : graph_.vertices() * words)};
    for (std::size_t i = 0; i < copies_of(graph_); ++i)
      std::fill(copies[i] + first * words, copies[i] + end * words, 0);
    alignas(64) std::array<std::uint64_t, wide_words> full{};
    for (std::size_t i = 0; i < sources.size(); ++i) {
      copies[0][sources[i] * words + i / 64] = std::uint64_t{1} << (i % 64);
      full[i / 64] |= std::uint64_t{1} << (i % 64);
    }

    shells_.start(sources, first, end);
    active_[0].insert(sources, active_[0].bits.data());
    for (std::size_t level = 1; !shells_.ended() || !active_[0].words.empty() || !active_[1].words.empty();) {
      reached.resize(std::max(reached.size(), level - 1 + walk_.size()));
      for (Stage& stage : walk_) {
        stage = {.level = {.offsets = graph_.offsets.data(),
                           .neighbours = graph_.neighbours.data(),
                           .weights = unit_weights_ ? nullptr : graph_.weights.data(),
                           .row_words = static_cast<std::uint32_t>(words),
                           .from = copies[(level - 1) % 2],
                           .to = copies[level % 2],
                           .full = full.data()},
                 .active = &active_[bipartite ? level % 2 : 0],
                 .reached = &reached[level - 1],
                 .starting = &starting_[(level - 1) % walk_.size() * reach_.size()]};
        stage.active->insert(shells_.next(), stage.starting);
        ++level;
      }
      walk();
      for (VertexSet& active : active_) active.tidy();
    }
  }

  /// One level of a walk.
  struct Stage {
    Level level;
    VertexSet* active;
    std::uint64_t* reached;
    std::uint64_t* starting;  ///< the bits of the vertices that become active at this level
    std::size_t done = 0;     ///< of the active words
  };

  /// A level takes a word once the level before has passed all its neighbours, whose rows it reads and which have read
  /// its own.
  void walk() {
    for (bool ended = false; !ended;) {
      const Stage& leader = walk_.front();
      const std::size_t stride_end = leader.done + tuning::stride_words;
      ended = stride_end >= leader.active->words.size();
      std::uint32_t front = ended ? reach_.size() : leader.active->words[stride_end];
      for (Stage& stage : walk_) {
        const auto words = std::span<const std::uint32_t>(stage.active->words).subspan(stage.done);
        const auto count = static_cast<std::size_t>(std::ranges::lower_bound(words, front) - words.begin());
        for (const std::uint32_t word : words.first(count))
          stage.active->bits[word] |= std::exchange(stage.starting[word], 0);
        *stage.reached += simd_.sweep_level(stage.level, words.first(count), stage.active->bits.data());
        stage.done += count;
        front = std::ranges::lower_bound(reach_, front) - reach_.begin();
      }
    }
  }

  const SimdKernels& simd_;
  const SweepGraph& graph_;
  bool unit_weights_;
  std::uint32_t row_words_;
  HugeArray<std::uint64_t> rows_;
  std::vector<std::uint32_t> reach_;
  std::vector<Stage> walk_;
  std::vector<std::uint64_t> starting_;
  Shells shells_;
  std::array<VertexSet, 2> active_;  // by side; the second is for bipartite graphs alone
};

}  // namespace

double band_sweeper_bytes(const SweepGraph& graph) {
  constexpr std::size_t lists = 15;
  return static_cast<double>(graph.vertices() *
                             (copies_of(graph) * row_words_of(graph) * sizeof(std::uint64_t) + lists));
}

std::unique_ptr<Sweeper> make_band_sweeper(const SimdKernels& simd, const SweepGraph& graph) {
  return std::make_unique<BandSweeper>(simd, graph);
}

}  // namespace tailbound::kernels::cpu
