// Each exchange opens connections of its own, and ends when its last receiver has the data.

#include <map>
#include <tuple>

#include "host/packets/connections.hpp"
#include "host/packets/deadlock.hpp"
#include "host/packets/simulation.hpp"
#include "host/replay/carrier.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound::replay {
namespace {

class PacketCarrier final : public Carrier {
 public:
  PacketCarrier(const traffic::Fabric& fabric, double bandwidth_Bps, const packets::Rules& rules, int threads)
      : rules_(rules), wiring_(fabric, bandwidth_Bps, rules.given), paths_(wiring_), threads_(threads) {
    reset();
  }

  void reset() override {
    simulation_.reset();
    state_ = std::make_unique<packets::State>(paths_, wiring_, rules_);
    state_->reports_deliveries = true;
    simulation_ = std::make_unique<packets::Simulation>(*state_, threads_);
    tickets_.clear();
    open_connections_.clear();
  }

  void start(std::uint32_t ticket, const Exchange& exchange, double now_s) override {
    const std::uint32_t parts = wiring_.fabric.parts;
    const auto first = static_cast<std::uint32_t>(tickets_.size());
    const std::vector<traffic::Flow> flows = flows_of(exchange);
    for (traffic::Flow flow : flows) {
      flow.start_s = now_s;
      packets::Connection connection =
          packets::connection_of(flow, static_cast<std::uint32_t>(exchange.steps), wiring_, rules_);
      // A window of time that has been run cannot be entered again.
      connection.start = std::max(connection.start, simulation_->now());
      if (exchange.steps > 1) connection.feeds = first + parts * packets::fed_by(flow, flows);
      for (std::uint32_t part = 0; part < parts; ++part) open(connection, flow, part, ticket);
    }
    open_connections_[ticket] = flows.size() * parts;
  }

  void advance(double until_s, std::vector<Arrival>& arrivals) override {
    const packets::Time until =
        until_s < packets::seconds(packets::never / 2) ? packets::picoseconds(until_s) : packets::never / 2;
    while (arrivals.empty() && simulation_->next_event() < until) {
      simulation_->run_window(until);
      for (const packets::Delivery& delivery : simulation_->take_deliveries()) {
        const auto open = open_connections_.find(tickets_[delivery.connection]);
        if (--open->second > 0) continue;
        arrivals.push_back({open->first, packets::seconds(delivery.time)});
        open_connections_.erase(open);
      }
    }
    if (!arrivals.empty() || open_connections_.empty() || simulation_->next_event() < packets::never / 2) return;
    refuse("{}: the step never ends: {}", wiring_.fabric.name, packets::why_stuck(packets::find_deadlock(*state_)));
  }

 private:
  /// Those of a ring are in the order of their numbers.
  [[nodiscard]] std::vector<traffic::Flow> flows_of(const Exchange& exchange) const {
    const traffic::Fabric& fabric = wiring_.fabric;
    std::vector<traffic::Flow> flows;
    if (exchange.shape != Shape::all_to_all) {
      flows = collective_flows(fabric, exchange.shape, exchange.ranks, exchange.bytes);
      std::ranges::sort(flows, {}, &traffic::Flow::number);
      return flows;
    }
    require_room(static_cast<double>(exchange.ranks.size() * exchange.ranks.size()));
    for (std::uint32_t place = 0; place < exchange.ranks.size(); ++place)
      visit_all_to_all_into(fabric, place, exchange.ranks, exchange.bytes,
                            [&](const traffic::Flow& flow) { flows.push_back(flow); });
    return flows;
  }

  static void require_room(double flows) {
    require_memory(text_of("simulating the packets of over {} flows", number_text(flows)),
                   packets::bytes_per_connection * flows);
  }

  void open(packets::Connection connection, const traffic::Flow& flow, std::uint32_t part, std::uint32_t ticket) {
    constexpr std::size_t connections_per_check = 1 << 16;
    if (tickets_.size() % connections_per_check == connections_per_check - 1)
      require_room(static_cast<double>(tickets_.size()));
    const auto [known, is_new] = routes_.try_emplace({flow.destination, flow.source, flow.number, part});
    if (is_new) {
      known->second = {
          paths_.add(connection.source, connection.destination, flow.number, part),
          paths_.add(connection.destination, connection.source, flow.number, packets::first_ack_part + part)};
    }
    std::tie(connection.data_route, connection.ack_route) = known->second;
    simulation_->add(connection);
    tickets_.push_back(ticket);
  }

  const packets::Rules& rules_;
  packets::Wiring wiring_;
  packets::Paths paths_;
  int threads_;
  std::map<std::array<std::uint32_t, 4>, std::pair<std::uint32_t, std::uint32_t>> routes_;
  std::unique_ptr<packets::State> state_;
  std::unique_ptr<packets::Simulation> simulation_;
  std::vector<std::uint32_t> tickets_;                       // by connection
  std::map<std::uint32_t, std::uint32_t> open_connections_;  // by ticket
};

}  // namespace

std::unique_ptr<Carrier> packet_carrier(const traffic::Fabric& fabric, double bandwidth_Bps,
                                        const packets::Rules& rules, int threads) {
  return std::make_unique<PacketCarrier>(fabric, bandwidth_Bps, rules, threads);
}

}  // namespace tailbound::replay
