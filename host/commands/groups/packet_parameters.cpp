#include "host/commands/groups/packet_parameters.hpp"

#include "host/packets/congestion_control.hpp"
#include "host/packets/settings.hpp"
#include "support/base/strings.hpp"
#include "support/runtime/runtime.hpp"
#include "support/text/lists.hpp"

namespace tailbound::commands {
namespace {

const std::vector<std::string> packet_preset_names{"hpcc", "simai", "infiniband", "uec"};
const std::vector<std::string> flow_control_names{"pfc", "credit", "none", "trim"};
const std::vector<Key> ecn_keys{
    {"min", packets::threshold_domain, true}, {"max", packets::threshold_domain, true}, {"prob", domains::share}};

Values ecn_values(const Argument& argument, const Inputs& /*inputs*/) {
  Values values;
  for (const Settings& given : read_settings(mention("ecn"), argument.text, ecn_keys))
    values.emplace_back(EcnThresholds{given["min"], given["max"], given.find("prob").value_or(0.2)});
  return values;
}

Values channel_values(const Argument& argument, const Inputs& /*inputs*/) {
  Values values;
  for (const std::string_view item : list_items(mention(argument.name), argument.text)) {
    const std::vector<double> counts = lower(item) == "auto"
                                           ? std::vector<double>{enough_channels}
                                           : read_list(mention(argument.name), item, packets::channels_domain);
    values.insert(values.end(), counts.begin(), counts.end());
  }
  return values;
}

Values packet_config_values(const Argument& argument, const Inputs& inputs) {
  return {read_packet_config(file_of(argument), inputs.context())};
}

/// Empty unless one set of thresholds holds for every port.
Settings ecn_settings(const PacketSettings& settings) {
  if (settings.ecn.size() != 1 || settings.ecn.front().link_Bps) return {};
  const EcnThresholds& ecn = settings.ecn.front();
  return Settings()
      .with(ecn_keys[0], ecn.min_bytes)
      .with(ecn_keys[1], ecn.max_bytes)
      .with(ecn_keys[2], ecn.probability);
}

}  // namespace

Parameters packet_parameters() {
  return {
      words("preset", packet_preset_names,
            "the packet sizes, flow control and congestion control of RoCE as in HPCC's ns-3 model (hpcc) or SimAI's "
            "(simai), of infiniband, or of Ultra Ethernet (uec) (default: infiniband on an InfiniBand dump without "
            "`config`, and otherwise hpcc)"),
      custom("config", ParameterKind::single, "FILE", packet_config_values,
             "a configuration file of HPCC or SimAI, whose values replace the preset's")
          .taking(ParameterData::file),
      numbers("link_latency", packets::link_latency_domain,
              "the latency of every link, unless the topology's file gives it (default 1us)"),
      numbers("mtu", packets::mtu_domain,
              "the maximum transmission unit: the payload of a full packet (default: the preset's)"),
      numbers(
          "buffer", packets::buffer_domain,
          "the shared buffer of each switch (default: 32MiB, or under trimming a round trip's bytes at each output)"),
      words(
          "flow_control", flow_control_names,
          "how a full buffer is avoided: pfc (priority flow control) pauses a link whose packets fill a buffer; "
          "credit is InfiniBand's; none drops what does not fit; trim cuts that to its header (default: the preset's)"),
      custom("virtual_channels", ParameterKind::list, "N", channel_values,
             "the queues of each class at a port, where a packet takes the next one at each hop; auto is enough to "
             "rule out deadlock "
             "(default: auto on a generated topology, but 1 on a tree, a Clos or a file)")
          .numeric(),
      words("cc", congestion_controls(),
            "the congestion control: " + alternatives(congestion_controls()) + " (default: the preset's)"),
      custom("ecn", ParameterKind::single, "SETTINGS", ecn_values,
             "explicit congestion notification, which marks packets by the bytes in their queue, as in "
             "min=400KB,max=1600KB,prob=0.2: never up to min, always "
             "above max, and between them with a chance that rises to prob (default: the preset's)"),
      toggle("same_hash", "hash a flow alike in every switch, which polarises the paths")};
}

PacketSettings packet_settings_of(const Network& network, const Point& point, const Inputs& inputs) {
  PacketSettings settings = point.find<PacketSettings>("config").value_or(PacketSettings());
  settings.preset = point.find<PacketPreset>("preset");
  settings.flow_control = point.find<FlowControl>("flow_control");
  settings.virtual_channels = point.find<std::int64_t>("virtual_channels");
  settings.link_latency_s = point.find("link_latency");
  settings.same_hash = inputs.given("same_hash");
  if (const auto place = point.find<std::size_t>("cc")) settings.congestion_control = congestion_controls()[*place];
  if (const auto bytes = point.find("buffer")) settings.buffer_bytes = bytes;
  if (const auto bytes = point.find("mtu")) {
    check_field("mtu", bytes, domains::count);
    settings.mtu_bytes = static_cast<std::int64_t>(*bytes);
  }
  if (!packets::Rules(settings, network).control->uses_marks) return settings;
  if (const auto thresholds = point.find<EcnThresholds>("ecn")) settings.ecn = {*thresholds};
  return settings;
}

const Columns<PacketSettings>& packet_setting_columns() {
  using Given = const PacketSettings&;
  static const Columns<PacketSettings> columns{
      {"link_latency_s", Input{"link_latency"}, [](Given s) { return IfGiven{s.link_latency_s}; }},
      {"mtu_bytes", Input{"mtu"}, [](Given s) { return IfGiven{s.mtu_bytes}; }},
      {"buffer_bytes", Input{"buffer"}, [](Given s) { return IfGiven{s.buffer_bytes}; }},
      {"flow_control", Input{"flow_control"},
       [](Given s) { return flow_control_names[static_cast<std::size_t>(s.flow_control.value())]; }},
      {"virtual_channels", Input{"virtual_channels"}, [](Given s) { return IfGiven{s.virtual_channels}; }},
      {"cc", Input{"cc"}, &PacketSettings::congestion_control},
      {"ecn_*", Input{"ecn"}, ecn_settings},
      {"same_hash", Input{"same_hash"}, [](Given s) { return only_if(s.same_hash, true); }},
      {"config", Input{"config"}, [](Given s) { return only_if(!s.config.empty(), s.config); }},
      {"preset", Input{"preset"},
       [](Given s) { return packet_preset_names[static_cast<std::size_t>(s.preset.value())]; }}};
  return columns;
}

}  // namespace tailbound::commands
