#include <algorithm>
#include <bit>
#include <limits>
#include <numeric>

#include "host/traffic/simulation.hpp"
#include "support/base/cancellation.hpp"
#include "tailbound/errors.hpp"

namespace tailbound::traffic {
namespace {

constexpr double never = std::numeric_limits<double>::infinity();

/// A time for each flow, in a tournament tree that knows the earliest.
class Deadlines {
 public:
  explicit Deadlines(std::size_t flows) : leaves_(std::bit_ceil(flows)), times_(2 * leaves_, never) {}

  void set(std::size_t flow, double time) {
    std::size_t node = leaves_ + flow;
    for (; node > 0 && times_[node] != time; node /= 2) {
      times_[node] = time;
      time = std::min(time, times_[node ^ 1]);
    }
  }

  [[nodiscard]] double at(std::size_t flow) const { return times_[leaves_ + flow]; }
  [[nodiscard]] double earliest() const { return times_[1]; }
  [[nodiscard]] std::uint32_t first() const {
    std::size_t node = 1;
    while (node < leaves_) node = 2 * node + (times_[2 * node] == times_[node] ? 0 : 1);
    return node - leaves_;
  }

 private:
  std::size_t leaves_;
  std::vector<double> times_;
};

class EventLoop {
 public:
  EventLoop(const RoutedFlows& routed, double tolerance)
      : routed_(routed),
        flows_(routed.flows),
        tolerance_(tolerance),
        share_(routed.capacities_Bps, routed.routes),
        deadlines_(flows_.size()),
        rates_(flows_.size()),
        crowds_(routed.capacities_Bps.size()) {}

  [[nodiscard]] std::vector<double> run(const std::function<void(double)>& progress) {
    std::vector<std::uint32_t> by_start(flows_.size());
    std::iota(by_start.begin(), by_start.end(), 0);
    std::ranges::stable_sort(by_start, {}, [&](std::uint32_t flow) { return flows_[flow].start_s; });
    std::vector<double> ends_s(flows_.size());
    auto next = by_start.begin();
    for (std::size_t ended = 0, round = 0; ended < flows_.size(); ++round) {
      check_cancelled();
      now_ = std::min({next == by_start.end() ? never : flows_[*next].start_s, deadlines_.earliest(), settle_at_});
      if (now_ == never) throw RunError("a flow's rate or end is beyond what a double holds");
      // Flows that end together but for rounding are one event.
      for (; deadlines_.earliest() <= now_ * (1 + 1e-13); ++ended) {
        ends_s[deadlines_.first()] = deadlines_.earliest();
        end(deadlines_.first());
      }
      for (; next != by_start.end() && flows_[*next].start_s <= now_; ++next) start(*next);
      if (settle_at_ <= now_) settle();
      if (round % 64 == 0) progress(static_cast<double>(ended) / static_cast<double>(flows_.size()));
    }
    return ends_s;
  }

 private:
  /// The rates may stay as they are for the tolerated share of that time.
  void settle_within(double time_s) {
    settle_at_ = std::min(settle_at_, tolerance_ > 0 ? now_ + tolerance_ * time_s : now_);
  }

  /// Unless it has its links to itself, it waits for its first rate. Its time is guessed from an even share of its
  /// fullest link.
  void start(std::uint32_t flow) {
    share_.start(flow);
    double s_per_byte = 0;
    bool alone = true;
    for (const auto& [link, share] : routed_.routes[flow]) {
      alone = alone && crowds_[link] < 1e-9;
      s_per_byte = std::max(s_per_byte, (crowds_[link] += share) / routed_.capacities_Bps[link]);
    }
    settle_within(alone ? 0 : s_per_byte * flows_[flow].bytes);
  }

  /// Its rate lies idle meanwhile, so the shortest flow that it shares a link with decides.
  void end(std::uint32_t flow) {
    double shortest_s = now_ - flows_[flow].start_s;
    deadlines_.set(flow, never);
    for (const auto& [link, share] : routed_.routes[flow]) {
      crowds_[link] -= share;
      if (tolerance_ == 0) continue;
      for (const FairShare::Member& other : share_.members(link))
        shortest_s = std::min(shortest_s, deadlines_.at(other.flow) - flows_[other.flow].start_s);
    }
    share_.end(flow);
    settle_within(shortest_s);
  }

  void settle() {
    settle_at_ = never;
    for (const std::uint32_t flow : share_.settle()) {
      const double left = rates_[flow] == 0 ? flows_[flow].bytes : (deadlines_.at(flow) - now_) * rates_[flow];
      rates_[flow] = share_.rate(flow);
      deadlines_.set(flow, now_ + left / rates_[flow]);
    }
  }

  const RoutedFlows& routed_;
  const std::vector<Flow>& flows_;
  double tolerance_;
  FairShare share_;
  Deadlines deadlines_;
  std::vector<double> rates_;
  std::vector<double> crowds_;  // by link: the shares of the flows on it
  double now_ = 0;
  double settle_at_ = never;
};

}  // namespace

std::vector<double> run_events(const RoutedFlows& routed, double tolerance,
                               const std::function<void(double)>& progress) {
  return EventLoop(routed, tolerance).run(progress);
}

}  // namespace tailbound::traffic
