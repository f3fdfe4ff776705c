#include "graphs/topology.hpp"
#include "graphs/weighted_graph.hpp"
#include "tailbound/topology.hpp"
#include "tests/helpers.hpp"

namespace tailbound::graphs {
namespace {

Table swept(const std::string& spec) { return distances({{.topologies = {spec}, .method = "sweep"}}).table; }

TEST(Families, AreTheSizeThatTheyAnnounce) {
  for (const char* spec : {"twisted-torus:2x2x4", "twisted-torus:3x6x6", "fattree:k=6",
                           "leafspine:leaves=3,spines=0,hosts=2", "dragonfly:p=2,a=3,h=2", "slimfly:q=7,p=2",
                           "jellyfish:n=10,degree=9", "rail:nodes=5,gpus=2,leaf=2,spines=3,nvlink=4"}) {
    const Topology topology = expand_spec(spec).front();
    EXPECT_EQ(topology.vertices, graph_of(spec).vertices()) << spec;
    EXPECT_EQ(topology.links, graph_of(spec).links.size()) << spec;
  }
}

TEST(Families, OneSearchEqualsTheSweepWhereSymmetryIsClaimed) {
  for (const char* spec :
       {"twisted-torus:2x2x4", "twisted-torus:2x4x4", "twisted-torus:5x5x10", "twisted-torus:3x6x6", "fattree:k=2",
        "fattree:k=6", "leafspine:leaves=3,spines=0,hosts=2", "leafspine:leaves=4,spines=2,hosts=1"}) {
    const Table row = distances({{.topologies = {spec}}}).table;
    EXPECT_EQ(row.text(0, "method"), "symmetry");
    EXPECT_EQ(row.text(0, "distance_sum"), swept(spec).text(0, "distance_sum")) << spec;
  }
}

TEST(Families, HaveTheirKnownDistances) {
  // In a fat tree of k = 8 a host has 3 peers at 2 hops, 12 at 4 and 112 at 6.
  EXPECT_EQ(swept("fattree:k=8").number(0, "distance_sum"), 128 * (3 * 2 + 12 * 4 + 112 * 6));
  EXPECT_EQ(swept("twisted-torus:4x4x8").number(0, "distance_sum"), 56320);
  EXPECT_EQ(swept("twisted-torus:4x8x8").number(0, "diameter"), 6);
  EXPECT_EQ(swept("dragonfly:p=4,a=8,h=4").number(0, "diameter"), 5);
  // Without spines, a GPU reaches its rail and its node in 2 hops, and the rest in 4.
  EXPECT_EQ(swept("rail:nodes=4,leaf=4,spines=0,nvlink=9").number(0, "distance_sum"), 32 * (10 * 2 + 21 * 4));
}

TEST(Families, SlimFliesAreRegularWithDiameterTwo) {
  for (const int q : {3, 4, 5, 7, 8, 9, 11, 16, 25, 27}) {
    const Table row = swept("slimfly:q=" + std::to_string(q));
    const int delta = (q + 1) % 4 - 1;
    EXPECT_EQ(row.number(0, "diameter"), 2) << q;
    EXPECT_EQ(row.number(0, "links"), q * q * (3 * q - delta) / 2) << q;
  }
  EXPECT_REFUSED(graph_of("slimfly:q=6"), "q=6");
}

TEST(Families, JellyfishAreSimpleAndRegular) {
  const WeightedGraph graph = to_csr(graph_of("jellyfish:n=200,degree=7"));
  for (Vertex vertex = 0; vertex <= 200; ++vertex) EXPECT_EQ(graph.offsets[vertex], 7 * vertex);
  // The Moore bound allows 3 hops, and the lattice that it starts from has 17.
  EXPECT_LE(swept("jellyfish:n=200,degree=7").number(0, "diameter"), 5);
  EXPECT_REFUSED(graph_of("jellyfish:n=5,degree=3"), "even");
}

TEST(EquivalentEndpoints, CollapseAFabricToItsSwitches) {
  EXPECT_EQ(merge_equivalent_endpoints(to_csr(graph_of("fattree:k=8"))).graph.vertices(), 80 + 32);
}

}  // namespace
}  // namespace tailbound::graphs
