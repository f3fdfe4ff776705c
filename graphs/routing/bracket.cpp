// The concurrent-flow programme by block Frank-Wolfe (Lacoste-Julien and others, ICML 2013) on a soft maximum of the
// loads (after Shahrokhi and Matula, JACM 1990).
//
// A link's length grows exponentially with its load. A few sources at a time find their shortest paths under those
// lengths, and move as much of their traffic there as lowers the soft maximum. The same lengths, averaged over a pass,
// prove a lower bound. The maximum is sharpened whenever its softness, and not the routing, is what keeps the two
// apart.

#include "graphs/routing/bracket.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graphs/routing/even_split.hpp"
#include "graphs/routing/path_tree.hpp"
#include "kernels/random/shuffle.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/base/stopwatch.hpp"
#include "support/numerics/roots.hpp"

namespace tailbound::graphs {
namespace {

/// Far more than a gap of 0.1% has needed. It ends a run that has no time limit and cannot close.
constexpr std::uint32_t most_passes = 200'000;

/// The weight that a pass's lengths keep in the next pass's average.
constexpr double memory = 0.7;
/// The share of the gap that softness may take. At 0.15, four of six trial graphs took longer to close to 0.1%.
constexpr double tolerated_softness = 0.4;

class Solver {
 public:
  Solver(const FlowProblem& problem, const BracketGoal& goal, kernels::Engine& engine)
      : problem_(problem),
        goal_(goal),
        engine_(engine),
        flows_(problem.sources.size()),
        block_(std::clamp<std::size_t>(problem.sources.size() / 64, 1, 32)),
        targets_(block_),
        loads_(problem.links()),
        // Threads pay only once a block is much more work than waking them.
        trees_(block_ * problem.graph.arcs() > 20'000 ? std::min<std::size_t>(engine.threads(), block_) : 1,
               PathTree(problem)) {}

  /// False if time ran out before every source had a route.
  bool run(const std::string& name) {
    if (!route_evenly()) return false;
    std::vector<std::uint32_t> order(flows_.size());
    std::iota(order.begin(), order.end(), 0);
    const double first_gap = busiest() / bound_ - 1;
    sharpness_ = 2 / first_gap;
    for (std::uint32_t pass = 0; pass < most_passes && !closed(bound_); ++pass) {
      engine_.progress(text_of("{}, gap {:.2f}%", name, 100 * (busiest() / bound_ - 1)),
                       std::pow(goal_.gap / (busiest() / bound_ - 1), 2));
      kernels::shuffle_front(order, order.size(), {0, pass}, kernels::Purpose::solver_order);
      if (!run_pass(order, pass)) break;
    }
    return true;
  }

  [[nodiscard]] const std::vector<SourceFlow>& flows() const { return flows_; }
  /// Empty unless they prove more than was known.
  [[nodiscard]] const std::vector<double>& best_lengths() const { return best_lengths_; }

 private:
  [[nodiscard]] bool out_of_time() const { return watch_.elapsed_s() > goal_.max_time_s; }
  [[nodiscard]] double busiest() const { return std::ranges::max(loads_); }
  /// With room for the rounding that the verifier may find.
  [[nodiscard]] bool closed(double bound) const { return busiest() <= bound * (1 + goal_.gap * (1 - 1e-4)); }

  /// Calls `work(tree, i)` for each i below `count`.
  template <class Work>
  void parallel_for(std::size_t count, const Work& work) {
    distribute_chunks({.chunks = count, .workers = static_cast<int>(trees_.size())},
                      [&](int worker) { return [&, worker](ChunkRange range) { work(trees_[worker], range.first); }; });
  }

  void add_loads(std::vector<double>& loads, std::size_t source, const SourceFlow& flow, double sign) const {
    for (std::size_t link = 0; link < loads.size(); ++link)
      loads[link] += sign * std::abs(flow.net[link]) * halves_[link];
    const std::uint32_t* links = &problem_.link_of[problem_.graph.offsets[problem_.sources[source]]];
    for (std::size_t i = 0; i < flow.bounced.size(); ++i)
      loads[links[i]] += sign * 2 * flow.bounced[i] * halves_[links[i]];
  }

  bool route_evenly() {
    for (const double capacity : problem_.capacities) halves_.push_back(0.5 / capacity);
    for (std::size_t first = 0; first < flows_.size(); first += block_) {
      if (out_of_time()) return false;
      const std::size_t count = std::min(block_, flows_.size() - first);
      parallel_for(count, [&](PathTree& /*tree*/, std::size_t i) {
        flows_[first + i] = even_flow(problem_, problem_.sources[first + i]);
      });
      for (std::size_t i = first; i < first + count; ++i) add_loads(loads_, i, flows_[i], 1);
    }
    return true;
  }

  /// Each link's share of the soft maximum.
  [[nodiscard]] std::vector<double> pressures() const {
    const double top = busiest();
    std::vector<double> shares(loads_.size());
    // The floor keeps paths short where no link is busy.
    for (std::size_t link = 0; link < shares.size(); ++link)
      shares[link] = std::exp(std::max(sharpness_ * (loads_[link] / top - 1), -25.0));
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    for (double& value : shares) value /= total;
    return shares;
  }

  [[nodiscard]] std::vector<double> arc_lengths(const std::vector<double>& shares) const {
    std::vector<double> lengths(problem_.link_of.size());
    std::ranges::transform(problem_.link_of, lengths.begin(),
                           [&](std::uint32_t link) { return shares[link] * halves_[link]; });
    return lengths;
  }

  /// How far to move along `change` to lower the soft maximum most.
  [[nodiscard]] double step_along(const std::vector<double>& change) const {
    const double scale = sharpness_ / busiest();
    std::vector<double> moved(change.size());
    const auto slope = [&](double step) {
      for (std::size_t link = 0; link < moved.size(); ++link) moved[link] = loads_[link] + step * change[link];
      const double top = std::ranges::max(moved);
      double sum = 0;
      double total = 0;
      for (std::size_t link = 0; link < moved.size(); ++link) {
        const double share = std::exp(std::max(scale * (moved[link] - top), -25.0));
        sum += share * change[link];
        total += share;
      }
      return sum / total;
    };
    const RootEnd start{0, slope(0)};
    if (start.excess >= 0) return 0;
    const auto ends = enclose_root(slope, start, std::clamp(2 * last_step_, 1e-6, 1.0), 1);
    return ends ? last_within(slope, *ends, 0.3) : 1;
  }

  /// Returns the bound that the block's sources stand for, under the lengths of the moment.
  double move_block(const std::uint32_t* sources, std::size_t count, const std::vector<double>& shares) {
    const std::vector<double> lengths = arc_lengths(shares);
    std::vector<double> sums(count);
    parallel_for(count, [&](PathTree& tree, std::size_t i) {
      sums[i] = tree.grow(problem_.sources[sources[i]], lengths);
      tree.route(targets_[i]);
    });
    std::vector<double> before(loads_.size());
    for (std::size_t i = 0; i < count; ++i) add_loads(before, sources[i], flows_[sources[i]], -1);
    std::vector<double> change = before;
    for (std::size_t i = 0; i < count; ++i) add_loads(change, sources[i], targets_[i], 1);
    const double step = step_along(change);
    if (step > 0) {
      last_step_ = step;
      const auto blend = [step](std::vector<double>& values, const std::vector<double>& target) {
        for (std::size_t j = 0; j < values.size(); ++j) values[j] += step * (target[j] - values[j]);
      };
      parallel_for(count, [&](PathTree& /*tree*/, std::size_t i) {
        blend(flows_[sources[i]].net, targets_[i].net);
        blend(flows_[sources[i]].bounced, targets_[i].bounced);
      });
      // Added up again, as opposite flows on a link cancel.
      for (std::size_t i = 0; i < count; ++i) add_loads(before, sources[i], flows_[sources[i]], 1);
      std::ranges::transform(loads_, before, loads_.begin(), std::plus());
    }
    return std::accumulate(sums.begin(), sums.end(), 0.0);
  }

  void try_lengths(const std::vector<double>& shares) {
    const std::vector<double> lengths = arc_lengths(shares);
    std::vector<double> sums(flows_.size());
    parallel_for(sums.size(),
                 [&](PathTree& tree, std::size_t i) { sums[i] = tree.grow(problem_.sources[i], lengths); });
    const double bound =
        std::accumulate(sums.begin(), sums.end(), 0.0) / std::accumulate(shares.begin(), shares.end(), 0.0);
    if (bound <= bound_) return;
    bound_ = bound;
    best_lengths_ = shares;
    std::ranges::transform(shares, halves_, best_lengths_.begin(), std::multiplies());
  }

  /// False if time ran out.
  bool run_pass(const std::vector<std::uint32_t>& order, std::uint32_t pass) {
    mean_shares_.resize(loads_.size());
    for (double& value : mean_shares_) value *= memory;
    double estimate = 0;
    for (std::size_t first = 0; first < order.size(); first += block_) {
      if (out_of_time()) return false;
      const std::vector<double> shares = pressures();
      std::ranges::transform(mean_shares_, shares, mean_shares_.begin(), std::plus());
      estimate += move_block(&order[first], std::min(block_, order.size() - first), shares);
    }
    if (pass % 6 == 5 && !closed(bound_)) try_lengths(mean_shares_);
    const std::vector<double> shares = pressures();
    const double softness = busiest() - std::inner_product(shares.begin(), shares.end(), loads_.begin(), 0.0);
    sharpness_ *= softness > tolerated_softness * (busiest() - std::max(estimate, bound_)) ? 1.2 : 1;

    return true;
  }

  const FlowProblem& problem_;
  BracketGoal goal_;
  kernels::Engine& engine_;
  Stopwatch watch_;
  std::vector<SourceFlow> flows_;
  std::size_t block_;
  std::vector<SourceFlow> targets_;
  std::vector<double> loads_;
  std::vector<PathTree> trees_;
  std::vector<double> halves_;  // one over twice each capacity
  std::vector<double> mean_shares_;
  std::vector<double> best_lengths_;
  double bound_ = goal_.known_bound;
  double sharpness_ = 0;
  double last_step_ = 0.5;
};

}  // namespace

void check_bracket_size(const WeightedGraph& collapsed, const std::string& name) {
  const double links = static_cast<double>(collapsed.arcs()) / 2;
  require_memory(text_of("{} with `gap`", name), 8.0 * static_cast<double>(collapsed.sources().size() + 64) * links,
                 0.8 * usable_memory());
}

Bracket close_bracket(const WeightedGraph& collapsed, const BracketGoal& goal, kernels::Engine& engine,
                      const std::string& name) {
  check_bracket_size(collapsed, name);
  const FlowProblem problem(collapsed);
  Solver solver(problem, goal, engine);
  if (!solver.run(name)) return {};

  Bracket bracket;
  const std::vector<double> loads = checked_loads(problem, solver.flows());
  for (const std::uint32_t link : problem.link_of) bracket.load.push_back(loads[link]);
  if (solver.best_lengths().empty()) return bracket;
  std::vector<double> sums(problem.sources.size());
  distribute_chunks({.chunks = sums.size(), .workers = engine.threads()}, [&](int /*worker*/) {
    return [&](ChunkRange range) {
      sums[range.first] = plain_distance_sum(problem, problem.sources[range.first], solver.best_lengths());
    };
  });
  bracket.bound = bound_from_lengths(problem, sums, solver.best_lengths());
  return bracket;
}

}  // namespace tailbound::graphs
