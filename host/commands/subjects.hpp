#pragma once

// From the flags that name networks to one network after another.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graphs/built_network.hpp"
#include "graphs/damage.hpp"
#include "graphs/topology.hpp"
#include "host/commands/side_tables.hpp"
#include "kernels/engine.hpp"
#include "tailbound/topology.hpp"

namespace tailbound::commands {

/// One combination of topology, failures and trial.
struct Subject {
  std::string name;
  Row inputs;  ///< the columns that say which
  kernels::RandomStream stream{};
  const graphs::Formulas* formulas = nullptr;   ///< null unless it has them and is undamaged
  std::optional<graphs::BuiltNetwork> network;  ///< empty where formulas serve

  std::optional<graphs::Symmetry> symmetry;  ///< empty unless it has one and is undamaged
  graphs::Census census;
  double endpoint_capacity = 0;  ///< before any damage

  /// The speed that its file gives a link of capacity 1.
  [[nodiscard]] std::optional<double> unit_Bps() const;

  struct Measured {
    graphs::Distances distances;
    std::string method;
  };
  /// By the cheapest means, unless `sweep` is set. A formula gives the pairs at each distance only `by_distance`.
  [[nodiscard]] Measured distances(bool sweep, bool by_distance, kernels::Engine& engine) const;
};

/// Whether a command can do without building a network that has these formulas.
using Suffices = std::function<bool(const graphs::Formulas&)>;

class Subjects {
 public:
  /// Reads the files, and refuses what could not be built, before anything is.
  Subjects(const Networks& request, Suffices suffices, std::vector<std::string>& warnings);

  [[nodiscard]] std::size_t size() const { return picks_.size(); }
  void for_each(kernels::Engine& engine, const std::function<void(const Subject&)>& visit) const;

 private:
  [[nodiscard]] bool altered(const graphs::Failures& failures) const;
  [[nodiscard]] bool needs_graph(const graphs::Topology& topology, const graphs::Failures& failures) const;
  [[nodiscard]] Subject make(const std::vector<std::size_t>& pick, const kernels::Engine& engine) const;

  Networks request_;
  Suffices suffices_;
  std::vector<graphs::Topology> topologies_;
  std::vector<graphs::Amount> link_failures_;
  std::vector<graphs::Amount> node_failures_;
  std::vector<std::vector<std::size_t>> picks_;
};

[[nodiscard]] Row census_columns(const graphs::Census& census);

/// Reads `--method`.
[[nodiscard]] bool must_sweep(const Networks& request);

}  // namespace tailbound::commands
