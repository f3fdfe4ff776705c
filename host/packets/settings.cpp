#include "host/packets/settings.hpp"

#include <algorithm>

#include "host/packets/congestion_control.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::packets {
namespace {

std::vector<EcnThresholds> preset_thresholds(PacketPreset preset) {
  constexpr double gigabit_Bps = 1e9 / 8;
  const EcnThresholds up_to_100{400e3, 1600e3, 0.2, 100 * gigabit_Bps};
  if (preset == PacketPreset::hpcc) return {up_to_100};
  return {up_to_100, {300e3, 1200e3, 0.8, 200 * gigabit_Bps}, {800e3, 3200e3, 0.2, 400 * gigabit_Bps}};
}

void check_settings(const PacketSettings& settings) {
  check_field("mtu", settings.mtu_bytes, mtu_domain);
  check_field("buffer", settings.buffer_bytes, buffer_domain);
  check_field("link_latency", settings.link_latency_s, link_latency_domain);
  for (const EcnThresholds& thresholds : settings.ecn) {
    check_field("ecn", thresholds.min_bytes, threshold_domain);
    check_field("ecn", thresholds.max_bytes, threshold_domain);
    check_field("ecn", thresholds.probability, domains::share);
    check_field("ecn", thresholds.link_Bps, speed_domain);
    if (thresholds.min_bytes > thresholds.max_bytes)
      refuse("`ecn`: min={} is above max={}", number_text(thresholds.min_bytes), number_text(thresholds.max_bytes));
  }
  const DcqcnSettings& dcqcn = settings.dcqcn;
  check_field("alpha_interval", dcqcn.alpha_interval_s, timer_domain);
  check_field("decrease_interval", dcqcn.decrease_interval_s, timer_domain);
  check_field("increase_interval", dcqcn.increase_interval_s, timer_domain);
  check_field("gain", dcqcn.gain, domains::share);
  check_field("additive_increase", dcqcn.additive_increase_Bps, increase_domain);
  check_field("hyper_increase", dcqcn.hyper_increase_Bps, increase_domain);
  check_field("least_rate", dcqcn.least_rate_Bps, speed_domain);
}

}  // namespace

Rules::Rules(const PacketSettings& settings)
    : given(settings), control(&choose_entry(mention("cc"), settings.congestion_control, control_kinds())) {
  check_settings(settings);
  const bool is_simai = settings.preset == PacketPreset::simai;
  payload_bytes = settings.mtu_bytes.value_or(is_simai ? 9000 : 1000);
  header_bytes = is_simai ? 52 : 48;
  buffer_bytes = static_cast<std::int64_t>(settings.buffer_bytes.value_or(32 << 20));
  if (control->uses_marks) ecn = settings.ecn.empty() ? preset_thresholds(settings.preset) : settings.ecn;
  window = settings.window.value_or(is_simai);
  variable_window = settings.variable_window.value_or(is_simai);
}

EcnThresholds Rules::thresholds_at(double link_Bps) const {
  const auto scale_of = [&](const EcnThresholds& entry) { return link_Bps / entry.link_Bps.value_or(link_Bps); };
  const EcnThresholds nearest = std::ranges::min(
      ecn, {}, [&](const EcnThresholds& entry) { return std::max(scale_of(entry), 1 / scale_of(entry)); });
  return {nearest.min_bytes * scale_of(nearest), nearest.max_bytes * scale_of(nearest), nearest.probability, link_Bps};
}

}  // namespace tailbound::packets

namespace tailbound {

std::vector<std::string> congestion_controls() {
  std::vector<std::string> names;
  for (const packets::ControlKind& kind : packets::control_kinds()) names.push_back(kind.name);
  return names;
}

}  // namespace tailbound
