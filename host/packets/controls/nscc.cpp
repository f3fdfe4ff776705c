// NSCC, the network-signalled congestion control of Ultra Ethernet, simplified from its reference simulator htsim. A
// window grows while packets return unmarked, and shrinks when they are marked and delayed, or trimmed. Where a flow
// gets very little through, as in an incast, a quick cut takes the window straight to what did get through.
// docs/methods/packets.md numbers the steps.

#include <algorithm>

#include "host/packets/congestion_control.hpp"

namespace tailbound::packets {
namespace {

class Nscc final : public CongestionControl {
 public:
  Nscc(const Rules& rules, double line_Bps)
      : line_Bps_(line_Bps),
        payload_bytes_(rules.payload_bytes),
        packet_bytes_(rules.packet_bytes()),
        round_trip_(rules.round_trip),
        target_(3 * round_trip_ / 4),
        scale_(seconds(round_trip_) * line_Bps / reference_bytes),
        base_(round_trip_),
        window_(largest_window()) {}

  double rate_Bps(Time /*now*/) override { return line_Bps_; }
  [[nodiscard]] double window_bytes() const override { return window_; }

  void hear(const Feedback& answer) override {
    if (!answer.is_lost) base_ = std::min(base_, answer.round_trip);
    const Time delay = answer.round_trip - base_;
    take_note(answer, delay);
    const bool is_old_news = (answer.marked || answer.is_lost) && ignored_bytes_ > 0;
    if (!is_old_news && !cuts_quickly(answer)) answer.is_lost ? void(window_ -= answer.bytes) : adjust(answer, delay);
    window_ = std::clamp(window_, packet_bytes_, largest_window());
  }

 private:
  // The gains are for a network of 100 Gb/s with a round trip of 12 us.
  static constexpr double reference_bytes = 150'000;
  static constexpr double reference_time = 12e6;
  static constexpr Time idle_delay = 1'000'000;

  [[nodiscard]] double largest_window() const { return std::max(packet_bytes_, 1.5 * seconds(base_) * line_Bps_); }

  /// Steps 1 and 2. A delay without a mark says little of the queues, so it counts as a short one.
  void take_note(const Feedback& answer, Time delay) {
    const Time sample = answer.is_lost ? round_trip_ : (!answer.marked && delay > target_ ? base_ / 4 : delay);
    average_delay_ += (static_cast<double>(sample) - average_delay_) / 80;
    is_alarmed_ = is_alarmed_ || answer.is_lost || delay > 4 * target_;
    ignored_bytes_ -= answer.bytes;
    period_bytes_ += answer.is_lost ? 0 : answer.bytes;
    const bool is_idle = !answer.is_lost && !answer.marked && delay < idle_delay;
    idle_bytes_ = is_idle ? idle_bytes_ + answer.bytes : 0;
    is_racing_ = is_idle && (is_racing_ || idle_bytes_ > window_);
  }

  /// Step 4.
  [[nodiscard]] bool cuts_quickly(const Feedback& answer) {
    if (answer.now <= period_end_) return false;
    const bool cuts = period_end_ >= 0 && is_alarmed_ && period_bytes_ < largest_window() / 8;
    if (cuts) {
      window_ = period_bytes_;
      ignored_bytes_ = answer.in_flight_bytes;
      is_alarmed_ = false;
    }
    period_bytes_ = 0;
    period_end_ = answer.now + base_ + target_;
    return cuts;
  }

  /// Steps 6 and 7.
  void adjust(const Feedback& answer, Time delay) {
    const double step = payload_bytes_ * scale_;
    const double share = answer.bytes / window_;
    const auto target = static_cast<double>(target_);
    if (!answer.marked && delay >= target_) {
      window_ += 5 * step * share;
    } else if (!answer.marked) {
      window_ += is_racing_ ? scale_ * answer.bytes / 4
                            : 4 * step * share * static_cast<double>(target_ - delay) / reference_time;
    } else if (delay >= target_ && average_delay_ > target && answer.now - decreased_at_ > base_) {
      window_ *= std::max(0.5, 1 - 0.8 * (average_delay_ - target) / average_delay_);
      decreased_at_ = answer.now;
    }
    if (answer.now - nudged_at_ < round_trip_) return;
    window_ += 0.15 * step;
    nudged_at_ = answer.now;
  }

  double line_Bps_, payload_bytes_, packet_bytes_;
  Time round_trip_, target_;
  double scale_;
  Time base_;  // the least round trip
  double window_;
  double average_delay_ = 0;
  Time period_end_ = -1;
  double period_bytes_ = 0;         // acknowledged in this period
  std::int64_t ignored_bytes_ = 0;  // of those in flight at the last quick cut, what is still unanswered
  double idle_bytes_ = 0;           // in a row, that met no queue
  Time decreased_at_ = -never, nudged_at_ = -never;
  bool is_alarmed_ = false;
  bool is_racing_ = false;  // more than a window of them did
};

}  // namespace

ControlKind nscc_control() {
  return {.name = "nscc",
          .uses_marks = true,
          .times_each_packet = true,
          .make = [](const Rules& rules, double line_Bps) -> std::unique_ptr<CongestionControl> {
            return std::make_unique<Nscc>(rules, line_Bps);
          }};
}

}  // namespace tailbound::packets
