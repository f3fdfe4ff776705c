#pragma once

// How switches and NICs behave, for the commands that simulate packets.

#include "host/commands/tables/command.hpp"
#include "tailbound/packets.hpp"

namespace tailbound::commands {

[[nodiscard]] Parameters packet_parameters();
/// A flag counts before the configuration file, and that before the preset.
[[nodiscard]] PacketSettings packet_settings_of(const Network& network, const Point& point, const Inputs& inputs);
/// Of settings that are `completed`.
[[nodiscard]] const Columns<PacketSettings>& packet_setting_columns();

}  // namespace tailbound::commands
