#include "host/traffic/running_flows.hpp"

#include <bit>

namespace tailbound::traffic {

void Deadlines::make_room(std::size_t flows) {
  if (flows <= leaves_) return;
  const std::size_t leaves = std::bit_ceil(flows);
  std::vector<double> times(2 * leaves, never_s);
  std::copy_n(times_.data() + leaves_, leaves_, times.data() + leaves);
  for (std::size_t node = leaves; node-- > 1;) times[node] = std::min(times[2 * node], times[2 * node + 1]);
  times_ = std::move(times);
  leaves_ = leaves;
}

RunningFlows::RunningFlows(const std::vector<double>& capacities_Bps, const std::vector<Route>& routes,
                           double tolerance)
    : capacities_Bps_(capacities_Bps),
      routes_(routes),
      tolerance_(tolerance),
      share_(capacities_Bps, routes),
      crowds_(capacities_Bps.size()) {}

void RunningFlows::settle_within(double time_s, double now_s) {
  settle_at_ = std::min(settle_at_, tolerance_ > 0 ? now_s + tolerance_ * time_s : now_s);
}

// Unless it has its links to itself, a flow waits for its first rate. Its time is guessed from an even share of its
// fullest link.
void RunningFlows::start(std::uint32_t flow, double bytes, double now_s) {
  deadlines_.make_room(routes_.size());
  flows_.resize(routes_.size());
  flows_[flow] = {.bytes = bytes, .start_s = now_s};
  share_.start(flow);
  if (tolerance_ == 0) return settle_within(0, now_s);
  double s_per_byte = 0;
  bool alone = true;
  for (const auto& [link, share] : routes_[flow]) {
    alone = alone && crowds_[link] < 1e-9;
    s_per_byte = std::max(s_per_byte, (crowds_[link] += share) / capacities_Bps_[link]);
  }
  settle_within(alone ? 0 : s_per_byte * bytes, now_s);
}

// Its rate lies idle meanwhile, so the shortest flow that it shares a link with decides.
void RunningFlows::end(std::uint32_t flow, double now_s) {
  deadlines_.set(flow, never_s);
  share_.end(flow);
  if (tolerance_ == 0) return settle_within(0, now_s);
  double shortest_s = now_s - flows_[flow].start_s;
  for (const auto& [link, share] : routes_[flow]) {
    crowds_[link] -= share;
    for (const FairShare::Member& other : share_.members(link))
      shortest_s = std::min(shortest_s, deadlines_.at(other.flow) - flows_[other.flow].start_s);
  }
  settle_within(shortest_s, now_s);
}

bool RunningFlows::settle(double now_s) {
  if (settle_at_ > now_s) return false;
  settle_at_ = never_s;
  for (const std::uint32_t number : share_.settle()) {
    Progress& flow = flows_[number];
    const double left = flow.rate_Bps == 0 ? flow.bytes : (deadlines_.at(number) - now_s) * flow.rate_Bps;
    flow.rate_Bps = share_.rate(number);
    deadlines_.set(number, now_s + left / flow.rate_Bps);
  }
  return true;
}

}  // namespace tailbound::traffic
