#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graphs/facts.hpp"
#include "graphs/families/lattice.hpp"
#include "graphs/graph.hpp"
#include "kernels/random/philox.hpp"
#include "support/base/warnings.hpp"
#include "support/text/spec.hpp"

namespace tailbound::graphs {

/// One endpoint of a network whose links have capacity 1.
struct EndpointFacts {
  Integer eccentricity;  ///< the hops to the farthest endpoint
  double links = 0;
};

/// What is known of an undamaged network without building it. All its links have capacity 1.
struct Formulas {
  Census census;
  Distances distances = Distances();
  CutFacts cuts;
  /// `Distances::pairs`; null where only the sweep has them.
  std::function<std::vector<Integer>()> pairs;
  double endpoint_capacity = 0;
  /// A link's load under the routing that gives `cuts.achievable`; null where an even split is that routing.
  std::function<double(const Link&)> load;
  double least_endpoint_capacity = 0;
  std::function<EndpointFacts(std::uint64_t number)> endpoint;
  std::optional<double> radix;
};

/// An undamaged network that looks the same from every endpoint, and from every link of one kind: those along one side
/// of its grid, or between switches whose labels differ in their digits alone. It holds what else is proved of it.
struct Symmetry {
  std::optional<double> achievable;
  std::optional<double> width;
};

/// A network that has been named or read, and checked, but perhaps not built.
struct Topology {
  std::string name;
  Settings settings;  ///< of its spec, if they have names
  double vertices = 0;
  double links = 0;
  /// A random family draws from the stream given.
  std::function<Graph(kernels::RandomStream)> build;
  std::optional<Formulas> formulas;
  std::optional<Symmetry> symmetry;
  std::optional<Lattice> lattice;
  /// Permutations of its routers that keep its links, for the solver, which checks them. May be null.
  std::function<std::vector<std::vector<Vertex>>()> router_symmetries;
  bool hosts_forward = true;  ///< unless the user says otherwise
  bool is_infiniband = false;
  bool has_channels = false;  ///< its paths wait for each other in cycles, so its real builds have virtual channels
};

/// One for each combination of the values in a spec.
[[nodiscard]] std::vector<Topology> expand_spec(const std::string& spec);

/// A graph that has been read or was given.
[[nodiscard]] Topology topology_of(std::string name, Graph graph);

}  // namespace tailbound::graphs
