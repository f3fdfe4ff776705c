#include "graphs/distances/lazy_distances.hpp"

#include <random>

#include "tests/helpers.hpp"

namespace tailbound::graphs {
namespace {

/// Follows every shortest path from a vertex, as the whole search has them.
void expect_paths_known(const WeightedGraph& graph, const Search& whole, const LazyDistances& lazy, Vertex vertex) {
  ASSERT_EQ(lazy.known(vertex), whole.hops[vertex]);
  for (std::uint32_t arc = graph.offsets[vertex]; arc < graph.offsets[vertex + 1] && whole.hops[vertex] > 1; ++arc) {
    const Vertex next = graph.heads[arc];
    if (graph.forwards(next) && whole.hops[next] + 1 == whole.hops[vertex])
      expect_paths_known(graph, whole, lazy, next);
  }
}

TEST(LazyDistances, KnowTheShortestPathsOfEachVertexAskedForAndNothingFalse) {
  int partial_answers = 0;
  for (unsigned seed = 0; seed < 60; ++seed) {
    Graph cables = random_graph(seed, 40, 40, 70 + 2 * seed);
    cables.hosts_forward = seed % 2 == 0;
    const WeightedGraph graph = to_csr(cables);
    LazyDistances lazy(graph);
    Search whole;
    std::mt19937 random(seed);
    for (int question = 0; question < 40; ++question) {
      if (question % 5 == 0) {
        whole.restart(graph, random() % 80);
        lazy.aim_at(whole.order.front());
      }
      const Vertex source = random() % 80;
      ASSERT_EQ(lazy.find(source), whole.hops[source]) << seed;
      if (whole.hops[source] != Search::unreached) expect_paths_known(graph, whole, lazy, source);
      for (Vertex vertex = 0; vertex < 80; ++vertex)
        ASSERT_THAT(lazy.known(vertex), testing::AnyOf(whole.hops[vertex], LazyDistances::unknown)) << seed;
      partial_answers += lazy.known(whole.order.back()) == LazyDistances::unknown ? 1 : 0;
    }
  }
  EXPECT_GT(partial_answers, 1000);
}

}  // namespace
}  // namespace tailbound::graphs
