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

}  // namespace

std::vector<double> run_events(const RoutedFlows& routed, const std::function<void(double)>& progress) {
  const std::vector<Flow>& flows = routed.flows;
  std::vector<std::uint32_t> by_start(flows.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::stable_sort(by_start, {}, [&](std::uint32_t flow) { return flows[flow].start_s; });
  FairShare share(routed.capacities_Bps, routed.routes);
  Deadlines deadlines(flows.size());
  std::vector<double> rates(flows.size());
  std::vector<double> ends_s(flows.size());
  auto next = by_start.begin();
  for (std::size_t ended = 0, round = 0; ended < flows.size(); ++round) {
    check_cancelled();
    const double now = std::min(next == by_start.end() ? never : flows[*next].start_s, deadlines.earliest());
    if (now == never) throw RunError("a flow's rate or end is beyond what a double holds");
    // Flows that end together but for rounding are one event.
    for (; deadlines.earliest() <= now * (1 + 1e-13); ++ended) {
      const std::uint32_t flow = deadlines.first();
      ends_s[flow] = deadlines.at(flow);
      deadlines.set(flow, never);
      share.end(flow);
    }
    for (; next != by_start.end() && flows[*next].start_s <= now; ++next) share.start(*next);
    for (const std::uint32_t flow : share.settle()) {
      const double left = rates[flow] == 0 ? flows[flow].bytes : (deadlines.at(flow) - now) * rates[flow];
      rates[flow] = share.rate(flow);
      deadlines.set(flow, now + left / rates[flow]);
    }
    if (round % 64 == 0) progress(static_cast<double>(ended) / static_cast<double>(flows.size()));
  }
  return ends_s;
}

}  // namespace tailbound::traffic
