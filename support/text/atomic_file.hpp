#pragma once

#include <string>
#include <string_view>

namespace tailbound {
inline namespace support {

/// Refuses a path that could not be written, so that the user hears of it before the work and not after. It also
/// removes the drafts that killed runs have left in that folder.
void check_writable(const std::string& path);

/// Whether `path` is a device, a pipe, or a file that this process was given open, as /dev/stdout is under a
/// redirection. Those are written to, and never replaced.
[[nodiscard]] bool is_stream(const std::string& path);

/// The same for all paths to one file, whether or not it exists yet.
[[nodiscard]] std::string file_identity(const std::string& path);

/// Replaces the file in one step: a reader sees the old bytes or the new, even after a crash or with a full disk.
/// A symbolic link is followed, and an existing file keeps its permissions. Throws `RunError`.
void write_atomically(const std::string& path, std::string_view bytes);

}  // namespace support
}  // namespace tailbound
