// The polarity graph of Erdos and Renyi, as PolarFly uses it (Lakhotia and others, SC 2022): the points of a projective
// plane, linked where they are orthogonal.

#include "graphs/families/families.hpp"
#include "graphs/families/finite_field.hpp"

namespace tailbound::graphs {
namespace {

/// The points are (1, y, z), then (0, 1, z), and last (0, 0, 1).
Graph polarity_graph(Vertex q) {
  const FiniteField field(q);
  const Vertex last = q * q + q;
  const auto x_of = [q](Vertex row) -> Vertex { return row < q ? 1 : 0; };
  const auto y_of = [q](Vertex row) -> Vertex { return row < q ? row : 1; };
  Graph graph = unlinked_graph(last + 1);
  for (Vertex point = 0; point < last; ++point) {
    const Vertex z = point % q;
    const auto link_to = [&](Vertex other) {
      if (other > point) graph.links.push_back({point, other});
    };
    for (Vertex row = point / q; row <= q; ++row) {
      const Vertex rest = field.add(x_of(point / q) * x_of(row), field.times(y_of(point / q), y_of(row)));
      if (z != 0) link_to(row * q + field.root(z, rest));
      for (Vertex any = 0; z == 0 && rest == 0 && any < q; ++any) link_to(row * q + any);
    }
    if (z == 0) link_to(last);
  }
  return graph;
}

}  // namespace

Topology polar_fly(const std::string& name, const Settings& settings) {
  const Vertex q = field_order(name, settings["q"]);
  const double points = 1.0 * q * q + q + 1;
  // Each has q + 1 neighbours, but for the q + 1 that are orthogonal to themselves.
  return of_routers(name, points, (q + 1) * (1 - 1 / points), settings,
                    [q](kernels::RandomStream /*stream*/) { return polarity_graph(q); });
}

}  // namespace tailbound::graphs
