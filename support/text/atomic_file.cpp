#include "support/text/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <filesystem>

#include "support/base/format.hpp"

namespace tailbound {
inline namespace support {
namespace {

namespace fs = std::filesystem;

fs::path final_target(fs::path path) {
  constexpr int most_links = 40;
  std::error_code error;
  for (int i = 0; i < most_links && fs::is_symlink(path, error); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// Writes everything and closes the file. Returns 0 or an `errno`.
int write_and_close(int file, std::string_view bytes, bool flush) {
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count >= 0) bytes.remove_prefix(count);
    if (count < 0 && errno != EINTR) error = errno;
  }
  if (error == 0 && flush && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

int replace_file(const fs::path& target, std::string_view bytes) {
  fs::path draft;
  int file = -1;
  for (int attempt = 0; file < 0; ++attempt) {
    draft = folder_of(target) / text_of(".tailbound-{}-{}.tmp", getpid(), attempt);
    file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) return errno;
  }
  struct stat old {};
  if (stat(target.c_str(), &old) == 0) fchmod(file, old.st_mode & 0777);
  int error = write_and_close(file, bytes, true);
  if (error == 0 && rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) unlink(draft.c_str());
  return error;
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code error;
  return fs::is_other(path, error);
}

void check_writable(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || path.ends_with('/')) refuse("{}: cannot write it: it is a folder", path);
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) refuse("{}: cannot write it: {}", path, std::strerror(errno));
  const fs::path folder = folder_of(final_target(path));
  if (!is_stream(path) && access(folder.c_str(), W_OK | X_OK) != 0) {
    refuse("{}: cannot write into the folder {}: {}", path, folder.string(), std::strerror(errno));
  }
}

void write_atomically(const std::string& path, std::string_view bytes) {
  const int error = is_stream(path) ? write_and_close(open(path.c_str(), O_WRONLY | O_CLOEXEC), bytes, false)
                                    : replace_file(final_target(path), bytes);
  if (error != 0) throw RunError(text_of("{}: cannot write it: {}", path, std::strerror(error)));
}

}  // namespace support
}  // namespace tailbound
