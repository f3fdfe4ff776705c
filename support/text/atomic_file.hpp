#pragma once

#include <string>
#include <string_view>

namespace tailbound {
inline namespace support {

/// Refuses a path that could not be written, so that the user hears of it before the work and not after.
void check_writable(const std::string& path);

/// Whether `path` is a device or a pipe, such as /dev/stdout, which is written to and never replaced.
[[nodiscard]] bool is_stream(const std::string& path);

/// Replaces the file in one step: a reader sees the old bytes or the new, even after a crash or with a full disk.
/// A symbolic link is followed, and an existing file keeps its permissions. Throws `RunError`.
void write_atomically(const std::string& path, std::string_view bytes);

}  // namespace support
}  // namespace tailbound
