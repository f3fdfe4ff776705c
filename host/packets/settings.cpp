#include "host/packets/settings.hpp"

#include <algorithm>
#include <array>

#include "graphs/network_case.hpp"
#include "host/packets/congestion_control.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::packets {
namespace {

struct Preset {
  std::uint32_t payload_bytes, header_bytes, ack_bytes;
  FlowControl flow_control;
  const char* congestion_control;
};

const Preset& preset_of(const PacketSettings& settings) {
  // In the order of `PacketPreset`.
  static constexpr auto presets = std::to_array<Preset>({{1000, 48, 60, FlowControl::pfc, "dcqcn"},
                                                         {9000, 52, 60, FlowControl::pfc, "dcqcn"},
                                                         {4096, 26, 30, FlowControl::credit, "none"},
                                                         {4096, 64, 64, FlowControl::trim, "nscc"}});
  return presets.at(static_cast<std::size_t>(*settings.preset));
}

std::vector<EcnThresholds> preset_thresholds(bool is_simai) {
  constexpr double gigabit_Bps = 1e9 / 8;
  const EcnThresholds up_to_100{400e3, 1600e3, 0.2, 100 * gigabit_Bps};
  if (!is_simai) return {up_to_100};
  return {up_to_100, {300e3, 1200e3, 0.8, 200 * gigabit_Bps}, {800e3, 3200e3, 0.2, 400 * gigabit_Bps}};
}

void check_settings(const PacketSettings& settings) {
  check_field("mtu", settings.mtu_bytes, mtu_domain);
  check_field("buffer", settings.buffer_bytes, buffer_domain);
  check_field("link_latency", settings.link_latency_s, link_latency_domain);
  if (settings.virtual_channels != enough_channels)
    check_field("virtual_channels", settings.virtual_channels, channels_domain);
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

PacketSettings completed(PacketSettings settings, const Network& network) {
  const auto& topology = network.definition().topology;
  const bool is_infiniband = topology && topology->is_infiniband && settings.config.empty();
  settings.preset = settings.preset.value_or(is_infiniband ? PacketPreset::infiniband : PacketPreset::hpcc);
  settings.flow_control = settings.flow_control.value_or(preset_of(settings).flow_control);
  if (settings.congestion_control.empty()) settings.congestion_control = preset_of(settings).congestion_control;
  return settings;
}

JobFabric completed(JobFabric job, const PacketSettings& settings) {
  if (!job.routing && !job.routes && settings.preset == PacketPreset::uec) job.routing = Routing::spray;
  return job;
}

Rules::Rules(const PacketSettings& settings, const Network& network)
    : given(completed(settings, network)),
      flow_control(*given.flow_control),
      control(&choose_entry(mention("cc"), given.congestion_control, control_kinds())) {
  check_settings(given);
  const bool is_simai = given.preset == PacketPreset::simai;
  const bool trims = flow_control == FlowControl::trim;
  payload_bytes = given.mtu_bytes.value_or(preset_of(given).payload_bytes);
  header_bytes = preset_of(given).header_bytes;
  ack_bytes = preset_of(given).ack_bytes;
  buffer_bytes = static_cast<std::int64_t>(given.buffer_bytes.value_or(trims ? 0 : 32 << 20));
  window = given.window.value_or(is_simai);
  variable_window = given.variable_window.value_or(is_simai);
  answers_each_packet = trims || control->times_each_packet;
  if (control->uses_marks) ecn = given.ecn.empty() ? preset_thresholds(is_simai) : given.ecn;
}

void Rules::set_round_trip(Time time, double link_Bps) {
  round_trip = time;
  endpoint_Bps = link_Bps;
  const double packet = packet_bytes();
  const double packets = std::ceil(seconds(time) * link_Bps / packet);
  round_trip_bytes = packets * packet;
  if (control->uses_marks && given.ecn.empty())
    ecn = {{std::ceil(packets / 5) * packet, std::ceil(4 * packets / 5) * packet, 1, link_Bps}};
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
