#include <glpk.h>

#include "graphs/bounds/bounds.hpp"
#include "graphs/routing/even_split.hpp"
#include "tailbound/topology.hpp"
#include "tests/helpers.hpp"

namespace tailbound::graphs {
namespace {

/// The least load of the busiest directed cable: a flow from each endpoint over the uncollapsed graph.
double optimum_by_glpk(const Graph& graph) {
  const int vertices = static_cast<int>(graph.vertices());
  const int endpoints = static_cast<int>(graph.count(Role::endpoint));
  const int arcs = 2 * static_cast<int>(graph.links.size());
  glp_prob* lp = glp_create_prob();
  glp_add_rows(lp, arcs + endpoints * vertices);
  glp_add_cols(lp, 1 + endpoints * arcs);
  glp_set_obj_coef(lp, 1, 1);
  for (int column = 1; column <= 1 + endpoints * arcs; ++column) glp_set_col_bnds(lp, column, GLP_LO, 0, 0);
  std::vector<int> rows{0};
  std::vector<int> columns{0};
  std::vector<double> values{0};
  const auto entry = [&](int row, int column, double value) {
    rows.push_back(row + 1), columns.push_back(column + 1), values.push_back(value);
  };
  for (int arc = 0; arc < arcs; ++arc) {
    const Link& link = graph.links[arc / 2];
    glp_set_row_bnds(lp, arc + 1, GLP_UP, 0, 0);
    entry(arc, 0, -link.capacity);
    for (int source = 0; source < endpoints; ++source) {
      entry(arc, 1 + source * arcs + arc, 1);
      entry(arcs + source * vertices + static_cast<int>(link.a), 1 + source * arcs + arc, arc % 2 == 0 ? 1 : -1);
      entry(arcs + source * vertices + static_cast<int>(link.b), 1 + source * arcs + arc, arc % 2 == 0 ? -1 : 1);
    }
  }
  for (int i = 0; i < endpoints * vertices; ++i) {
    const double arriving = i % vertices == i / vertices ? 1 - endpoints : i % vertices < endpoints ? 1 : 0;
    glp_set_row_bnds(lp, arcs + i + 1, GLP_FX, arriving, arriving);
  }
  glp_load_matrix(lp, static_cast<int>(values.size()) - 1, rows.data(), columns.data(), values.data());
  glp_term_out(GLP_OFF);
  glp_simplex(lp, nullptr);
  const double optimum = glp_get_status(lp) == GLP_OPT ? glp_get_obj_val(lp) : INFINITY;
  glp_delete_prob(lp);
  return optimum;
}

TEST(Bracket, HoldsTheOptimumOfTheLinearProgramme) {
  kernels::Engine engine({.backend = "cpu"});
  int connected = 0;
  for (unsigned seed = 0; seed < 30; ++seed) {
    Graph graph = random_graph(seed, 6 + seed % 5, seed % 4, 20, 1 + seed % 3);
    if (seed % 2 == 0) {
      // Endpoints 0 to 2 get the same neighbours.
      std::erase_if(graph.links, [](const Link& link) { return std::min(link.a, link.b) < 3; });
      for (Vertex member = 0; member < 3; ++member)
        graph.links.insert(graph.links.end(), {{member, 3, 1}, {member, 4, 2}});
    }
    const double optimum = optimum_by_glpk(graph);
    if (std::isinf(optimum)) continue;
    ++connected;
    // Given next to nothing, the solver must prove the bound itself.
    const Bracket bracket =
        close_bracket(BuiltNetwork(graph).collapsed.graph, {.gap = 0.01, .known_bound = 0.1}, engine, "");
    EXPECT_LE(*bracket.bound, optimum * (1 + 1e-9)) << seed;
    EXPECT_GE(std::ranges::max(bracket.load), optimum * (1 - 1e-9)) << seed;
    EXPECT_LE(std::ranges::max(bracket.load), 1.01 * *bracket.bound) << seed;
  }
  EXPECT_GE(connected, 15);
}

TEST(Bracket, FormulasEqualTheLinearProgramme) {
  for (const char* spec : {"mesh:3x4", "torus:2x5", "torus:3x4", "hyperx:2x4", "tree:arity=3,levels=3", "fattree:k=4",
                           "leafspine:leaves=3,spines=2,hosts=4"}) {
    EXPECT_NEAR(aas({{.topologies = {spec}}}).table.number(0, "achievable"), optimum_by_glpk(graph_of(spec)), 1e-7)
        << spec;
  }
}

TEST(Bracket, TheVerifierRefusesARoutingThatLosesAMessage) {
  const BuiltNetwork network(graph_of("ring:5"));
  const FlowProblem problem(network.collapsed.graph);
  std::vector<SourceFlow> flows;
  for (const Vertex source : problem.sources) flows.push_back(even_flow(problem, source));
  EXPECT_EQ(checked_loads(problem, flows), std::vector<double>(5, 3));
  flows[2].net[1] += 0.001;
  EXPECT_THROW(static_cast<void>(checked_loads(problem, flows)), RunError);
}

TEST(Bracket, DoesNotDependOnThreads) {
  const AasRequest request{.networks = {.topologies = {"torus:8x8x10"}, .fail_links = "3%"}, .gap = "5%"};
  const Table row = aas(request, {.threads = 1}).table;
  EXPECT_LE(row.number(0, "gap"), 0.05);
  EXPECT_EQ(render(row, Format::csv), render(aas(request, {.threads = 3}).table, Format::csv));
}

TEST(Bracket, IsMarkedWhenCutShort) {
  const Report report =
      aas({.networks = {.topologies = {"torus:5x6"}, .fail_links = "4"}, .gap = "0.1%", .max_time = "1e-20"});
  EXPECT_EQ(report.table.text(0, "cut_short"), "true");
  EXPECT_GT(report.table.number(0, "achievable"), report.table.number(0, "lower_bound"));
  EXPECT_THAT(report.warnings, warns_of("cut short"));
}

TEST(OneJob, OnlyItsEndpointsSend) {
  // Four hosts of one leaf and two of another, over two uplinks.
  const Report report =
      aas({.networks = {.topologies = {"leafspine:leaves=3,spines=3,hosts=4"}, .remove = "17", .endpoints = "[0-5]"},
           .total_size = "6GB",
           .injection = "2GB/s"});
  EXPECT_EQ(report.table.number(0, "lower_bound"), 5);
  EXPECT_EQ(report.table.number(0, "lower_bound_s"), 2.5);
  EXPECT_REFUSED(aas({{.topologies = {"fattree:k=4"}, .endpoints = "0,99"}}), "'99'");
  EXPECT_REFUSED(aas({{.topologies = {"fattree:k=4"}, .endpoints = "0,20"}}), "switch");
}

TEST(OneJob, TheCutAndTheBusyCablesAreListed) {
  const Sandbox box;
  box.write("net.dot",
            "graph { node [role=switch]; s; t; node [role=host]; {a b} -- s; {c d} -- t; s:7 -- t:9 [capacity=0.5] }");
  EXPECT_EQ(box.shell("tailbound aas net.dot --links-out links.csv --write-cut cut.csv; tailbound aas mesh:3x2 "
                      "--links-out mesh.csv")
                .status,
            0);
  EXPECT_THAT(box.read("links.csv"),
              testing::StartsWith("a,a_port,b,b_port,capacity,load\ns,7,t,9,0.5,8\na,,s,,1,3\n"));
  EXPECT_EQ(box.read("cut.csv"),
            "node,role,side\ns,switch,1\nt,switch,0\na,endpoint,1\nb,endpoint,1\nc,endpoint,0\nd,endpoint,0\n");
  EXPECT_THAT(box.read("mesh.csv"),
              testing::AllOf(testing::HasSubstr("load\n0,,2,,1,4\n"), testing::EndsWith("4,,5,,1,3\n")));
}

}  // namespace
}  // namespace tailbound::graphs
