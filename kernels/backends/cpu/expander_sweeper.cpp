// Bit-parallel breadth-first search for a CPU, on graphs of few levels: random graphs, dragonflies and switched
// fabrics.
//
// There is no band to follow here, as a batch reaches everything almost at once. As in direction-optimising search
// (Beamer, Asanovic and Patterson, SC 2012), each level takes the cheapest way. While rows are nearly empty, each
// source pushes its own bit along its own frontier. Then every unfinished vertex pulls its neighbours' rows, which lie
// anywhere in memory and so are fetched ahead. Once few bits are missing, a vertex stops pulling as soon as its row is
// full. See docs/methods/distances.md.

#include "kernels/backends/cpu/expander_sweeper.hpp"

#include <cmath>
#include <numeric>

#include "kernels/backends/cpu/sweep_rows.hpp"
#include "kernels/backends/cpu/vertex_set.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::kernels::cpu {
namespace {

class ExpanderSweeper final : public Sweeper {
 public:
  ExpanderSweeper(const SimdKernels& simd, const SweepGraph& graph)
      : simd_(simd),
        graph_(graph),
        rows_(graph),
        unfinished_{VertexSet(graph.vertices()), VertexSet(graph.vertices())} {}

  std::vector<std::uint64_t> sweep(Batch batch) override {
    std::vector<std::uint64_t> reached;
    rows_.for_each_search(batch, [&](const ComponentSearch& search) {
      Reached found(graph_, search, reached);
      const std::uint32_t pushed = push(search, found);
      pull(search, pushed, found);
    });
    return reached;
  }

 private:
  /// A source's bit on its way to a vertex.
  struct Visit {
    std::uint32_t vertex;
    std::uint32_t source;
  };

  /// Runs the first levels, which change the first copy in place, and returns their number.
  std::uint32_t push(const ComponentSearch& search, Reached& found) {
    const std::uint32_t most_levels = graph_.sparse_levels(batch_sources);
    visits_.clear();
    for (std::uint32_t i = 0; i < search.sources.size(); ++i) visits_.push_back({search.sources[i], i});
    rows_.seed(search);
    std::uint32_t levels = 0;
    for (; levels < most_levels && spread(); ++levels) found.add_pushed(arrive(rows_.level(1)));
    return levels;
  }

  /// Replaces each visit with those to its vertex's neighbours. It declines if they are over half the arcs, as they do
  /// where a few vertices have far more neighbours than the mean.
  bool spread() {
    std::size_t count = 0;
    for (const Visit visit : visits_) count += graph_.offsets[visit.vertex + 1] - graph_.offsets[visit.vertex];
    if (2 * count > graph_.neighbours.size()) return false;
    next_visits_.resize(count);
    Visit* next = next_visits_.data();
    for (const Visit visit : visits_) {
      const std::uint32_t end = graph_.offsets[visit.vertex + 1];
      for (std::uint32_t link = graph_.offsets[visit.vertex]; link < end; ++link)
        *next++ = {graph_.neighbours[link], visit.source};
    }
    visits_.swap(next_visits_);
    return true;
  }

  /// Sets the visits' bits, keeps those that were new, and returns their weight.
  std::uint64_t arrive(const Level& level) {
    const auto word_of = [rows = level.from, words = std::size_t{level.row_words}](Visit visit) {
      return rows + visit.vertex * words + visit.source / 64;
    };
    const std::span visits(visits_);
    std::size_t kept = 0;
    std::uint64_t weight = 0;
    for (std::size_t i = 0; i < visits.size(); ++i) {
      __builtin_prefetch(word_of(visits[std::min(i + tuning::links_ahead, visits.size() - 1)]), 1);
      const Visit visit = visits[i];
      const std::uint64_t bit = std::uint64_t{1} << (visit.source % 64);
      const bool is_new = (*word_of(visit) & bit) == 0;
      *word_of(visit) |= bit;
      visits[kept] = visit;
      kept += is_new ? 1 : 0;
    }
    visits_.resize(kept);
    for (const Visit visit : visits_) weight += graph_.weights[visit.vertex];
    return weight;
  }

  void pull(const ComponentSearch& search, std::uint32_t pushed, Reached& found) {
    if (!graph_.sides.empty()) {
      for (std::uint32_t vertex = search.first; vertex < search.end; ++vertex)
        unfinished_[graph_.sides[vertex] ^ graph_.sides[search.sources.front()]].append(vertex, vertex + 1);
    } else {
      unfinished_[0].append(search.first, search.end);
    }
    const double all = static_cast<double>(search.sources.size()) *
                       std::accumulate(&graph_.weights[search.first], &graph_.weights[search.end - 1] + 1, 0.0);
    for (std::size_t pulls = 1; !unfinished_[0].words.empty() || !unfinished_[1].words.empty(); ++pulls) {
      check_cancelled();
      Level level = rows_.level(pulls);
      level.reads_own_row = pushed + pulls <= 2 || search.end - search.first == 1;
      const bool nearly_full = static_cast<double>(found.total()) > tuning::nearly_full_share * all;
      level.gather = nearly_full ? Gather::until_full : Gather::scattered;
      VertexSet& vertices = unfinished_[found.next_side()];
      found.add(simd_.sweep_level(level, vertices.words, vertices.bits.data()));
      vertices.tidy();
    }
  }

  const SimdKernels& simd_;
  const SweepGraph& graph_;
  SweepRows rows_;
  std::vector<Visit> visits_;
  std::vector<Visit> next_visits_;
  std::array<VertexSet, 2> unfinished_;  // by side; the second is for bipartite graphs alone
};

}  // namespace

bool expands(const SweepGraph& graph) {
  const double branching = static_cast<double>(graph.neighbours.size()) / graph.vertices() - 1;
  return branching > 1.25 && graph.depth <= std::log(graph.vertices()) / std::log(branching) + tuning::expander_slack;
}

double expander_sweeper_bytes(const SweepGraph& graph) {
  constexpr std::size_t visit_bytes_per_arc = 8;
  return static_cast<double>(SweepRows::bytes(graph) + visit_bytes_per_arc * graph.neighbours.size());
}

std::unique_ptr<Sweeper> make_expander_sweeper(const SimdKernels& simd, const SweepGraph& graph) {
  return std::make_unique<ExpanderSweeper>(simd, graph);
}

}  // namespace tailbound::kernels::cpu
