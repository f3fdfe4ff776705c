// The flows of a collective keep in step: a ring cannot run ahead of its slowest link. So each exchange takes part in
// max-min sharing as one flow, whose route is the sum of its flows' routes.

#include <unordered_map>

#include "host/replay/carrier.hpp"
#include "host/traffic/router.hpp"
#include "host/traffic/running_flows.hpp"
#include "support/base/cancellation.hpp"

namespace tailbound::replay {
namespace {

class FlowCarrier final : public Carrier {
 public:
  FlowCarrier(const traffic::Fabric& fabric, double bandwidth_Bps, double tolerance)
      : fabric_(fabric),
        tables_(fabric),
        router_(tables_),
        bandwidth_Bps_(bandwidth_Bps),
        tolerance_(tolerance),
        shares_(fabric.exits.size()) {
    for (std::uint32_t link = 0; link < fabric.exits.size(); ++link)
      capacities_Bps_.push_back(fabric.capacity(link) * bandwidth_Bps);
  }

  [[nodiscard]] double bandwidth_Bps(std::span<const std::uint32_t> /*ranks*/) const override { return bandwidth_Bps_; }

  void reset() override {
    routes_.clear();
    tickets_.clear();
    free_.clear();
    ended_.clear();
    running_ = std::make_unique<traffic::RunningFlows>(capacities_Bps_, routes_, tolerance_);
  }

  void start(std::uint32_t ticket, const Exchange& exchange, double now_s) override {
    // An idle network is not advanced, so the last flows to end may not have been settled.
    if (running_->next_event_s() < now_s) settle(running_->next_event_s());
    if (free_.empty()) {
      free_.push_back(routes_.size());
      routes_.emplace_back();
      tickets_.emplace_back();
    }
    const std::uint32_t flow = free_.back();
    free_.pop_back();
    routes_[flow] = route_of(exchange);
    tickets_[flow] = ticket;
    running_->start(flow, exchange.bytes, now_s);
  }

  void advance(double until_s, std::vector<Arrival>& arrivals) override {
    while (arrivals.empty() && running_->next_event_s() <= until_s) {
      const double now_s = running_->next_event_s();
      running_->end_flows(now_s, [&](std::uint32_t flow, double /*end_s*/) {
        arrivals.push_back({tickets_[flow], now_s});
        ended_.push_back(flow);
      });
      // The rates wait for whatever starts at the same time.
      if (!arrivals.empty() || now_s == until_s) return;
      settle(now_s);
    }
  }

 private:
  void settle(double now_s) {
    if (!running_->settle(now_s)) return;
    free_.insert(free_.end(), ended_.begin(), ended_.end());
    ended_.clear();
  }

  const traffic::Route& route_of(const Exchange& exchange) {
    const std::uint64_t key = exchange.shape == Shape::pair
                                  ? std::uint64_t{exchange.ranks[0] + 2} << 32 | exchange.ranks[1]
                                  : std::uint64_t{exchange.shape == Shape::ring ? 0U : 1U} << 32 | exchange.group;
    const auto [known, is_new] = known_routes_.try_emplace(key);
    traffic::Route& route = known->second;
    if (!is_new) return route;
    const auto add = [&](const traffic::Route& part) {
      check_cancelled();
      for (const auto& [link, share] : part) {
        if (shares_[link] == 0 && share > 0) route.push_back({link, 0});
        shares_[link] += share / fabric_.parts;
      }
    };
    if (exchange.shape == Shape::all_to_all &&
        (fabric_.routing == Routing::spray || fabric_.routing == Routing::minimal)) {
      std::vector<traffic::Vertex> hosts;
      for (const std::uint32_t rank : exchange.ranks) hosts.push_back(fabric_.hosts[rank]);
      for (const traffic::Vertex& host : hosts) add(router_.leg_in(hosts, {&host, 1}));
    } else {
      visit_flows(exchange, [&](const traffic::Flow& flow) {
        for (std::uint32_t part = 0; part < fabric_.parts; ++part) add(router_.route(flow, part));
      });
    }
    for (traffic::Use& use : route) use.share = std::exchange(shares_[use.link], 0);
    return route;
  }

  const traffic::Fabric& fabric_;
  traffic::RoutingTables tables_;
  traffic::Router router_;
  double bandwidth_Bps_, tolerance_;
  std::vector<double> capacities_Bps_;
  std::vector<double> shares_;  // by link; all 0 between calls
  std::unordered_map<std::uint64_t, traffic::Route> known_routes_;
  // By the number of a running flow, which is used again once the rates have been worked out without it.
  std::vector<traffic::Route> routes_;
  std::vector<std::uint32_t> tickets_;
  std::vector<std::uint32_t> free_, ended_;
  std::unique_ptr<traffic::RunningFlows> running_;
};

}  // namespace

std::unique_ptr<Carrier> flow_carrier(const traffic::Fabric& fabric, double bandwidth_Bps, double tolerance) {
  return std::make_unique<FlowCarrier>(fabric, bandwidth_Bps, tolerance);
}

}  // namespace tailbound::replay
