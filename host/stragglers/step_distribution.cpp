#include "host/stragglers/step_distribution.hpp"

#include <array>
#include <cmath>
#include <utility>

#include "host/noise/inverse.hpp"
#include "host/noise/special.hpp"

namespace tailbound::stragglers {
namespace {

using noise::Chance;

constexpr Chance median{0.5, 0.5};

bool nodes_matter(const Fleet& fleet) { return fleet.sick.prob > 0 && fleet.ranks_per_node > 1; }
bool dealing_matters(const Fleet& fleet) { return nodes_matter(fleet) && (fleet.rank_spread > 0 || fleet.traced); }

/// The chances of the latest of `count` independent copies.
Chance latest_of(Chance one, double count) {
  return count == 0 ? Chance{} : Chance::of_log_below(count * one.log_below());
}

}  // namespace

bool has_step_law(const Fleet& fleet) {
  if (fleet.dropped > 0)
    return !nodes_matter(fleet) && fleet.rank_spread == 0 && !fleet.traced && fleet.sick.count == 0;
  return !(dealing_matters(fleet) || groups_rank_by_rank(fleet)) || fleet.ranks <= most_dealt_ranks;
}

StepLaw::StepLaw(Fleet fleet) : fleet_(std::move(fleet)), groups_(group_ranks(fleet_)) {
  if (dealing_matters(fleet_)) blends_ = blend_ranks(fleet_, groups_);
}

Chance StepLaw::rank_chance(double time, double factor) const {
  const Chance calm = fleet_.work.chance(time / factor);
  if (fleet_.spike.prob == 0) return calm;
  return mix(calm, fleet_.work.chance((time - fleet_.spike.delay) / factor), fleet_.spike.prob);
}

Chance StepLaw::node_chance(double time, double factor, std::int64_t ranks) const {
  const auto all = [&](Chance one) { return ranks == 1 ? one : latest_of(one, static_cast<double>(ranks)); };
  const Chance healthy = all(rank_chance(time, factor));
  if (fleet_.sick.prob == 0) return healthy;
  return mix(healthy, all(rank_chance(time, factor * fleet_.sick.factor)), fleet_.sick.prob);
}

Chance StepLaw::dealt_chance(double time) const {
  // The chances of being late when healthy and when sick, side by side so that one instruction serves both.
  using Both = std::array<double, 2>;
  struct Line {
    Both start, slope;
  };
  std::vector<Line> late(groups_.size());
  Both next{};
  for (std::size_t i = groups_.size(); i-- > 0;) {
    const Both own{rank_chance(time, groups_[i].factor).above,
                   rank_chance(time, groups_[i].factor * fleet_.sick.factor).above};
    late[i] = {own, {next[0] - own[0], next[1] - own[1]}};
    next = own;
  }
  // Smaller chances change nothing, and would end as slow denormal numbers.
  constexpr double negligible = 1e-250;
  Chance step;
  for (std::int64_t first = 0; first < fleet_.ranks && step.below > negligible; first += fleet_.ranks_per_node) {
    Both node{};
    for (std::int64_t rank = first; rank < std::min(first + fleet_.ranks_per_node, fleet_.ranks); ++rank) {
      const auto [group, blend] = blends_[rank];
      for (std::size_t i = 0; i < node.size(); ++i)
        node[i] += (1 - node[i]) * (late[group].start[i] + blend * late[group].slope[i]);
    }
    const auto [healthy, sick] = node;
    step = later_of(step, Chance::of_above(std::clamp(healthy + fleet_.sick.prob * (sick - healthy), 0.0, 1.0)));
  }
  return step.below > negligible ? step : Chance::of_below(0);
}

Chance StepLaw::chance(double time) const {
  if (fleet_.dropped > 0) {
    return noise::order_statistic_chance(node_chance(time, 1, 1), static_cast<double>(fleet_.ranks),
                                         static_cast<double>(fleet_.dropped));
  }
  if (!blends_.empty()) return dealt_chance(time);
  if (nodes_matter(fleet_)) {
    const std::int64_t full_nodes = fleet_.ranks / fleet_.ranks_per_node;
    return later_of(latest_of(node_chance(time, 1, fleet_.ranks_per_node), static_cast<double>(full_nodes)),
                    node_chance(time, 1, fleet_.ranks % fleet_.ranks_per_node));
  }
  double log_below = 0;
  for (const RankGroup& group : groups_) log_below += group.weight * node_chance(time, group.factor, 1).log_below();
  return Chance::of_log_below(log_below);
}

double StepLaw::plain_quantile(Chance chance) const {
  return fleet_.work.quantile(
      latest_of(chance, static_cast<double>(fleet_.dropped + 1) / static_cast<double>(fleet_.ranks)));
}

std::function<double(Chance)> StepLaw::quantiles(double tolerance) const {
  if (groups_.size() == 1 && fleet_.dropped == 0 && fleet_.sick.prob == 0 && fleet_.spike.prob == 0) {
    return [this](Chance chance) { return groups_.front().factor * plain_quantile(chance); };
  }
  return noise::Inverse([this](double time) { return chance(time); }, plain_quantile(median), tolerance);
}

noise::Outline StepLaw::outline() const {
  const double body = plain_quantile({0.9, 0.1}) - plain_quantile({0.1, 0.9}) + fleet_.rank_spread;
  const double reach = fleet_.largest_factor() * (1 + std::abs(plain_quantile(median))) + fleet_.spike.delay;
  return {.width = std::max(body, 1e-12),
          .reach = reach,
          .tail_index = fleet_.work.tail_index * static_cast<double>(fleet_.dropped + 1),
          .tolerance = std::max(1e-13, fleet_.work.resolution / 1000)};
}

double StepLaw::excess_over(double time, double tolerance) const {
  noise::Outline upper = outline();
  upper.tolerance = std::max(upper.tolerance, tolerance);
  return noise::excess([&](double beyond) { return chance(time + beyond).above; }, upper);
}

double StepLaw::mean() const {
  if (fleet_.ranks == 1) return fleet_.mean_work();
  const double middle = quantiles(1e-13)(median);
  // All ranks must be early at once, so the lower tail falls that many times faster.
  noise::Outline lower = outline();
  lower.tail_index = fleet_.work.tail_index * static_cast<double>(fleet_.ranks - fleet_.dropped);
  return middle + excess_over(middle) -
         noise::excess([&](double short_by) { return chance(middle - short_by).below; }, lower);
}

}  // namespace tailbound::stragglers
