#pragma once

#include <algorithm>
#include <limits>

#include "host/traffic/fair_share.hpp"

namespace tailbound::traffic {

inline constexpr double never_s = std::numeric_limits<double>::infinity();

/// A time for each flow, in a tournament tree that knows the earliest.
class Deadlines {
 public:
  void make_room(std::size_t flows);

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
  std::size_t leaves_ = 1;
  std::vector<double> times_{never_s, never_s};
};

/// Flows that share links fairly, as time goes by. At each event, end the flows that are due, start any, and settle.
class RunningFlows {
 public:
  /// Both vectors outlive it. `routes` may grow, and a flow's number may be used again after it has ended and the rates
  /// have been settled. `tolerance` is `FlowModel`'s.
  RunningFlows(const std::vector<double>& capacities_Bps, const std::vector<Route>& routes, double tolerance);

  /// When a flow next ends, or the rates are due to be worked out.
  [[nodiscard]] double next_event_s() const { return std::min(deadlines_.earliest(), settle_at_); }

  /// Calls `ended(flow, end_s)` for each. Flows that end together but for rounding are one event.
  template <class Ended>
  void end_flows(double now_s, const Ended& ended) {
    while (deadlines_.earliest() <= now_s * (1 + 1e-13)) {
      const std::uint32_t flow = deadlines_.first();
      ended(flow, deadlines_.earliest());
      end(flow, now_s);
    }
  }
  void start(std::uint32_t flow, double bytes, double now_s);
  /// Works the rates out again if that is due, and returns whether it was.
  bool settle(double now_s);

 private:
  struct Progress {
    double bytes = 0;
    double start_s = 0;
    double rate_Bps = 0;
  };

  void end(std::uint32_t flow, double now_s);
  /// The rates may stay as they are for the tolerated share of that time.
  void settle_within(double time_s, double now_s);

  const std::vector<double>& capacities_Bps_;
  const std::vector<Route>& routes_;
  double tolerance_;
  FairShare share_;
  Deadlines deadlines_;
  std::vector<Progress> flows_;
  std::vector<double> crowds_;  // by link: the shares of the flows on it
  double settle_at_ = never_s;
};

}  // namespace tailbound::traffic
