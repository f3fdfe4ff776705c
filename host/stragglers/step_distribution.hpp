#pragma once

#include <functional>
#include <vector>

#include "host/noise/integrate.hpp"
#include "host/stragglers/fleet.hpp"
#include "host/stragglers/rank_groups.hpp"

namespace tailbound::stragglers {

/// With a spread and randomly sick nodes of several ranks, the law depends on which factors share a node, and is worked
/// out node by node up to this many ranks.
inline constexpr std::int64_t most_dealt_ranks = 1 << 22;

[[nodiscard]] bool has_step_law(const Fleet& fleet);

/// The exact distribution of a step's time under a barrier, in units of the mean. Nodes are independent, so the chance
/// that the step is over by t is the product of the nodes' chances. See docs/methods/stragglers.md.
class StepLaw {
 public:
  explicit StepLaw(Fleet fleet);

  [[nodiscard]] const Fleet& fleet() const { return fleet_; }
  [[nodiscard]] noise::Chance chance(double time) const;
  /// The quantile function, to the share `tolerance`. It refers to this law.
  [[nodiscard]] std::function<double(noise::Chance)> quantiles(double tolerance) const;
  [[nodiscard]] double mean() const;
  /// The mean of max(step - time, 0).
  [[nodiscard]] double excess_over(double time, double tolerance = 0) const;

 private:
  [[nodiscard]] noise::Chance rank_chance(double time, double factor) const;
  [[nodiscard]] noise::Chance node_chance(double time, double factor, std::int64_t ranks) const;
  [[nodiscard]] noise::Chance dealt_chance(double time) const;
  /// That of the slowest of identical, undisturbed ranks; with ranks dropped, only roughly.
  [[nodiscard]] double plain_quantile(noise::Chance chance) const;
  [[nodiscard]] noise::Outline outline() const;

  Fleet fleet_;
  std::vector<RankGroup> groups_;
  std::vector<Blend> blends_;  // empty unless the dealing matters
};

}  // namespace tailbound::stragglers
