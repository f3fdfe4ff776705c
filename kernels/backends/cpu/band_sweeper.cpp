// Bit-parallel breadth-first search for a CPU (after Then and others, "The more the merrier", VLDB 2014), on graphs of
// many levels, such as tori.
//
// A level ors the neighbours' rows into a vertex's own, and the bits that are new are pairs at that distance. The
// sources of a batch lie close together, so a vertex hears from the last of them soon after the first, and only that
// band of started and unfinished vertices is visited; in a bipartite graph, half of it. The band is walked in the order
// of the vertices' numbers, so that rows stream through the cache. Where neighbours have nearby numbers, several levels
// share one walk, each trailing the one before, so that a row comes from memory once for all of them. See
// docs/methods/distances.md.

#include "kernels/backends/cpu/band_sweeper.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <utility>

#include "kernels/backends/cpu/sweep_rows.hpp"
#include "kernels/backends/cpu/vertex_set.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::kernels::cpu {
namespace {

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
        rows_(graph),
        reach_(reach_of_words(graph)),
        walk_(levels_in_a_walk(reach_)),
        starting_(walk_.size() * reach_.size()),
        shells_(graph),
        active_{VertexSet(graph.vertices()), VertexSet(graph.vertices())} {}

  std::vector<std::uint64_t> sweep(Batch batch) override {
    std::vector<std::uint64_t> reached;
    rows_.for_each_search(
        batch, [&](const ComponentSearch& search) { follow_band(search, Reached(graph_, search, reached)); });
    return reached;
  }

 private:
  void follow_band(const ComponentSearch& search, Reached reached) {
    const bool bipartite = !graph_.sides.empty();
    rows_.seed(search);
    if (!bipartite) rows_.clear(search, 1);
    shells_.start(search.sources, search.first, search.end);
    active_[0].insert(search.sources, active_[0].bits.data());
    for (std::size_t level = 1; !shells_.ended() || !active_[0].words.empty() || !active_[1].words.empty();) {
      check_cancelled();
      for (Stage& stage : walk_) {
        stage = {.level = rows_.level(level),
                 .active = &active_[bipartite ? level % 2 : 0],
                 .starting = &starting_[(level - 1) % walk_.size() * reach_.size()]};
        stage.active->insert(shells_.next(), stage.starting);
        ++level;
      }
      walk();
      for (const Stage& stage : walk_) reached.add(stage.sums);
      for (VertexSet& active : active_) active.tidy();
    }
  }

  /// One level of a walk.
  struct Stage {
    Level level;
    VertexSet* active;
    std::uint64_t* starting;  ///< the bits of the vertices that become active at this level
    std::size_t done = 0;     ///< of the active words
    LevelSums sums;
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
        stage.sums.add(simd_.sweep_level(stage.level, words.first(count), stage.active->bits.data()));
        stage.done += count;
        front = std::ranges::lower_bound(reach_, front) - reach_.begin();
      }
    }
  }

  const SimdKernels& simd_;
  const SweepGraph& graph_;
  SweepRows rows_;
  std::vector<std::uint32_t> reach_;
  std::vector<Stage> walk_;
  std::vector<std::uint64_t> starting_;
  Shells shells_;
  std::array<VertexSet, 2> active_;  // by side; the second is for bipartite graphs alone
};

}  // namespace

double band_sweeper_bytes(const SweepGraph& graph) {
  constexpr double lists = 15;
  return static_cast<double>(SweepRows::bytes(graph)) + lists * graph.vertices();
}

std::unique_ptr<Sweeper> make_band_sweeper(const SimdKernels& simd, const SweepGraph& graph) {
  return std::make_unique<BandSweeper>(simd, graph);
}

}  // namespace tailbound::kernels::cpu
