#pragma once

#include <string>
#include <string_view>

namespace tailbound {
inline namespace support {

/// The most bytes in an input file, after any decompression.
inline constexpr double largest_file = 8e9;

// Each refuses a file past that limit, or whose readers would not fit in memory.

[[nodiscard]] std::string read_bytes(const std::string& path);
/// All that is left to read from an open file or pipe. It can be cancelled while it waits.
[[nodiscard]] std::string read_all(const std::string& name, int descriptor);
/// Takes several gzip files that were joined, too. Refuses one that is damaged or cut short.
[[nodiscard]] std::string gunzipped(const std::string& name, std::string_view bytes);

}  // namespace support
}  // namespace tailbound
