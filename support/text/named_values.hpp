#pragma once

#include <string_view>
#include <vector>

namespace tailbound {
inline namespace support {

struct NamedValue {
  std::string_view name, value;
};

/// The pairs of a line such as "step: 5, seconds: 2.01" or "step=5 time=2.01s". What a logger puts before a name, up to
/// its last time stamp or bracket, is no part of it.
void find_named_values(std::string_view line, std::vector<NamedValue>& found);

}  // namespace support
}  // namespace tailbound
