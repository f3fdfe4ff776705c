#pragma once

// From the flags that name networks to one network after another.

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "graphs/damage.hpp"
#include "graphs/network.hpp"
#include "graphs/topology.hpp"
#include "kernels/engine.hpp"
#include "tailbound/topology.hpp"

namespace tailbound::driver {

/// One combination of topology, failures and trial.
struct Subject {
  std::string name;
  Row inputs;  ///< the columns that say which
  kernels::Moment moment{};
  const graphs::Formulas* formulas = nullptr;  ///< null unless it has them and is undamaged
  std::optional<graphs::Network> network;      ///< empty where formulas serve

  [[nodiscard]] graphs::Census census() const;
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
  [[nodiscard]] bool needs_graph(const graphs::Topology& topology, const graphs::Failures& failures) const;
  [[nodiscard]] Subject make(const std::vector<std::size_t>& pick, std::uint64_t seed) const;

  Networks request_;
  Suffices suffices_;
  std::vector<graphs::Topology> topologies_;
  std::vector<graphs::Amount> link_failures_;
  std::vector<graphs::Amount> node_failures_;
  std::vector<std::vector<std::size_t>> picks_;
};

/// Reads `--method`.
[[nodiscard]] bool must_sweep(const Networks& request);

}  // namespace tailbound::driver
