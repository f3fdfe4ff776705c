// DCQCN (Zhu and others, "Congestion control for large-scale RDMA deployments", SIGCOMM 2015), as NVIDIA's NICs run it.
// A marked acknowledgement cuts the rate by a share, alpha, that follows how often marks come. A timer then brings the
// rate back towards a target. See docs/methods/packets.md.

#include <algorithm>

#include "host/packets/congestion_control.hpp"

namespace tailbound::packets {
namespace {

/// By squaring, since libm's result may differ from machine to machine.
double whole_power(double base, std::int64_t exponent) {
  double power = 1;
  for (; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) power *= base;
    base *= base;
  }
  return power;
}

class Dcqcn final : public CongestionControl {
 public:
  Dcqcn(const PacketSettings& settings, double line_Bps)
      : line_Bps_(line_Bps), current_Bps_(line_Bps), target_Bps_(line_Bps) {
    constexpr double megabit_Bps = 1e6 / 8;
    const bool is_simai = settings.preset == PacketPreset::simai;
    const DcqcnSettings& given = settings.dcqcn;
    alpha_interval_ = picoseconds(given.alpha_interval_s.value_or(1e-6));
    decrease_interval_ = picoseconds(given.decrease_interval_s.value_or(4e-6));
    increase_interval_ = picoseconds(given.increase_interval_s.value_or(is_simai ? 900e-6 : 300e-6));
    gain_ = given.gain.value_or(1.0 / 256);
    additive_Bps_ = given.additive_increase_Bps.value_or(is_simai ? 50 * megabit_Bps : line_Bps / 5000);
    hyper_Bps_ = given.hyper_increase_Bps.value_or(is_simai ? 100 * megabit_Bps : line_Bps / 500);
    least_Bps_ = std::min(line_Bps, given.least_rate_Bps.value_or((is_simai ? 100 : 1000) * megabit_Bps));
  }

  double rate_Bps(Time now) override {
    while (std::min(cut_at_, increase_at_) <= now) increase_at_ < cut_at_ ? increase() : cut();
    return current_Bps_;
  }

  void hear(const Feedback& feedback) override {
    if (!feedback.marked) return;
    const Time now = feedback.now;
    if (first_mark_at_ == never) {
      first_mark_at_ = now;
      alpha_at_ = now + alpha_interval_;
    } else {
      static_cast<void>(rate_Bps(now));
      update_alpha(now);
      marked_since_alpha_ = true;
    }
    if (cut_at_ == never) cut_at_ = now + decrease_interval_ - (now - first_mark_at_) % decrease_interval_;
  }

 private:
  void update_alpha(Time now) {
    if (now < alpha_at_) return;
    const std::int64_t further_ticks = (now - alpha_at_) / alpha_interval_;
    alpha_ = ((1 - gain_) * alpha_ + (marked_since_alpha_ ? gain_ : 0)) * whole_power(1 - gain_, further_ticks);
    marked_since_alpha_ = false;
    alpha_at_ += (further_ticks + 1) * alpha_interval_;
  }

  void cut() {
    update_alpha(cut_at_);
    if (increases_ > 0) target_Bps_ = current_Bps_;
    current_Bps_ = std::max(least_Bps_, current_Bps_ * (1 - alpha_ / 2));
    increases_ = 0;
    increase_at_ = cut_at_ + increase_interval_;
    cut_at_ = never;
  }

  void increase() {
    if (increases_ > 0) target_Bps_ = std::min(line_Bps_, target_Bps_ + (increases_ == 1 ? additive_Bps_ : hyper_Bps_));
    const double raised_Bps = (current_Bps_ + target_Bps_) / 2;
    const bool is_settled = increases_ > 1 && raised_Bps == current_Bps_;
    current_Bps_ = raised_Bps;
    ++increases_;
    increase_at_ = is_settled ? never : increase_at_ + increase_interval_;
  }

  double line_Bps_, current_Bps_, target_Bps_;
  Time cut_at_ = never;
  Time increase_at_ = never;
  Time alpha_at_ = never;
  Time first_mark_at_ = never;
  double alpha_ = 1;
  std::int64_t increases_ = 0;  // since the last cut
  bool marked_since_alpha_ = false;
  Time alpha_interval_, decrease_interval_, increase_interval_;
  double gain_, additive_Bps_, hyper_Bps_, least_Bps_;
};

}  // namespace

ControlKind dcqcn_control() {
  return {.name = "dcqcn",
          .uses_marks = true,
          .make = [](const Rules& rules, double line_Bps) -> std::unique_ptr<CongestionControl> {
            return std::make_unique<Dcqcn>(rules.given, line_Bps);
          }};
}

}  // namespace tailbound::packets
