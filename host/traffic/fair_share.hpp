#pragma once

#include <cstdint>
#include <queue>
#include <vector>

namespace tailbound::traffic {

/// A directed link that a flow uses, and the share of the flow that crosses it.
struct Use {
  std::uint32_t link;
  double share;
};

using Route = std::vector<Use>;

/// Max-min fair rates, kept up to date as flows come and go.
class FairShare {
 public:
  struct Member {
    std::uint32_t flow;
    double share;
  };

  /// Flows are numbered by their routes, which outlive this and may grow. None is active yet.
  FairShare(const std::vector<double>& capacities, const std::vector<Route>& routes);

  void start(std::uint32_t flow);
  void end(std::uint32_t flow);
  /// Works the rates out again, and returns the flows whose rates changed.
  const std::vector<std::uint32_t>& settle();
  [[nodiscard]] double rate(std::uint32_t flow) const { return flows_[flow].rate; }
  /// The flows on a link, and perhaps some that have ended.
  [[nodiscard]] const std::vector<Member>& members(std::uint32_t link) const { return links_[link].members; }

 private:
  enum class Stage : std::uint8_t { watched, rising, frozen };

  struct FlowState {
    double rate = 0;
    std::uint32_t round = 0;  // its stage holds only in this round
    std::uint32_t bottleneck = 0;
    Stage stage = Stage::frozen;
  };
  struct LinkState {
    std::uint32_t round = 0;  // the last in which it was touched; the next three hold only then
    std::uint32_t unfrozen = 0;
    double spare = 0;
    double weight = 0;
    double capacity = 0;
    std::vector<Member> members;
  };
  struct Event {
    double level;
    std::uint32_t subject;
    bool is_link;
    bool operator<(const Event& other) const { return level > other.level; }
  };

  void touch(std::uint32_t link);
  void freeze(std::uint32_t flow, double rate, std::uint32_t bottleneck);
  void reach_old_rate(std::uint32_t flow);
  void fill(std::uint32_t link, double queued_level);

  const std::vector<Route>& routes_;
  std::vector<FlowState> flows_;
  std::vector<LinkState> links_;
  std::vector<std::uint32_t> disturbed_;  // flows that started or ended since the last round
  std::vector<std::uint32_t> changed_;
  std::priority_queue<Event> events_;
  std::uint32_t round_ = 1;
  double level_ = 0;
};

}  // namespace tailbound::traffic
