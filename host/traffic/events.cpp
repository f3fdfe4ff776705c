#include <numeric>

#include "host/traffic/running_flows.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/cancellation.hpp"
#include "tailbound/errors.hpp"

namespace tailbound::traffic {

std::vector<double> run_events(const RoutedFlows& routed, double tolerance,
                               const std::function<void(double)>& progress) {
  const std::vector<Flow>& flows = routed.flows;
  RunningFlows running(routed.capacities_Bps, routed.routes, tolerance);
  std::vector<std::uint32_t> by_start(flows.size());
  std::iota(by_start.begin(), by_start.end(), 0);
  std::ranges::stable_sort(by_start, {}, [&](std::uint32_t flow) { return flows[flow].start_s; });
  std::vector<double> ends_s(flows.size());
  auto next = by_start.begin();
  for (std::size_t ended = 0, round = 0; ended < flows.size(); ++round) {
    check_cancelled();
    const double now_s = std::min(next == by_start.end() ? never_s : flows[*next].start_s, running.next_event_s());
    if (now_s == never_s) throw RunError("a flow's rate or end is beyond what a double holds");
    running.end_flows(now_s, [&](std::uint32_t flow, double end_s) {
      ends_s[flow] = end_s;
      ++ended;
    });
    for (; next != by_start.end() && flows[*next].start_s <= now_s; ++next)
      running.start(*next, flows[*next].bytes, now_s);
    running.settle(now_s);
    if (round % 64 == 0) progress(static_cast<double>(ended) / static_cast<double>(flows.size()));
  }
  return ends_s;
}

}  // namespace tailbound::traffic
