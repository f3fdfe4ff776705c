#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "support/base/archive.hpp"

namespace tailbound::traffic {

/// A switch's output port for each destination LID.
struct SwitchTable {
  static constexpr std::uint8_t no_entry = 255;

  std::uint64_t guid = 0;
  std::vector<std::uint8_t> ports;  ///< it may end early

  [[nodiscard]] std::uint8_t port_for(std::uint16_t lid) const { return lid < ports.size() ? ports[lid] : no_entry; }
  friend void transfer(Archive& archive, SwitchTable& table) { archive(table.guid, table.ports); }
};

/// What `ForwardingTables` holds.
struct SwitchTables {
  std::string name;
  std::vector<SwitchTable> tables;  ///< one for each GUID

  friend void transfer(Archive& archive, SwitchTables& all) { archive(all.name, all.tables); }
};

}  // namespace tailbound::traffic
