#include "support/text/atomic_file.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <charconv>
#include <chrono>
#include <csignal>
#include <cstring>
#include <filesystem>
#include <optional>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound {
inline namespace support {
namespace {

namespace fs = std::filesystem;

constexpr int most_symbolic_links = 40;

fs::path folder_of(const fs::path& path) { return path.has_parent_path() ? path.parent_path() : "."; }

/// Whether it is a link of the kind that /dev/fd holds.
bool names_a_descriptor(const fs::path& path) {
  std::error_code error;
  return is_digits(path.filename().string()) && fs::equivalent(folder_of(path), "/proc/self/fd", error);
}

fs::path final_target(fs::path path) {
  std::error_code error;
  for (int i = 0; i < most_symbolic_links && fs::is_symlink(path, error) && !names_a_descriptor(path); ++i) {
    path = path.parent_path() / fs::read_symlink(path, error);
  }
  return path;
}

/// The open file that a path names, or is the same file as.
std::optional<int> descriptor_of(const std::string& path) {
  const fs::path target = final_target(path);
  struct stat named {};
  if (stat(path.c_str(), &named) != 0) return std::nullopt;
  if (names_a_descriptor(target)) return std::stoi(target.filename());
  for (const int descriptor : {STDOUT_FILENO, STDERR_FILENO}) {
    struct stat open_file {};
    if (fstat(descriptor, &open_file) == 0 && open_file.st_dev == named.st_dev && open_file.st_ino == named.st_ino)
      return descriptor;
  }
  return std::nullopt;
}

/// Returns 0 or an `errno`.
int write_fully(int file, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(file, bytes.data(), bytes.size());
    if (count < 0 && errno != EINTR) return errno;
    if (count > 0) bytes.remove_prefix(count);
  }
  return 0;
}

int write_stream(const std::string& path, std::string_view bytes) {
  if (const auto descriptor = descriptor_of(path)) return write_fully(*descriptor, bytes);
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return errno;
  const int error = write_fully(file, bytes);
  return close(file) != 0 && error == 0 ? errno : error;
}

// A draft is named .tailbound-PROCESS-ATTEMPT-HOST.tmp, since a folder may be shared among machines.
constexpr std::string_view draft_start = ".tailbound-";

std::string draft_end() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return text_of("-{}.tmp", squeezed(host.data()));
}

void remove_abandoned_drafts(const fs::path& folder) {
  constexpr std::chrono::hours longest_write(1);
  std::error_code error;
  for (fs::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
    const std::string name = entry->path().filename();
    if (!name.starts_with(draft_start) || !name.ends_with(".tmp")) continue;
    pid_t writer = 0;
    std::from_chars(name.data() + draft_start.size(), name.data() + name.size(), writer);
    if (writer <= 0) continue;
    const bool has_died = name.ends_with(draft_end()) && kill(writer, 0) != 0 && errno == ESRCH;
    const fs::file_time_type written = entry->last_write_time(error);
    if (has_died || (!error && written + longest_write < fs::file_time_type::clock::now()))
      unlink(entry->path().c_str());
  }
}

int replace_file(const fs::path& target, std::string_view bytes) {
  fs::path draft;
  int file = -1;
  for (int attempt = 0; file < 0; ++attempt) {
    draft = folder_of(target) / text_of("{}{}-{}{}", draft_start, getpid(), attempt, draft_end());
    file = open(draft.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
    if (file < 0 && errno != EEXIST) return errno;
  }
  struct stat old {};
  if (stat(target.c_str(), &old) == 0) fchmod(file, old.st_mode & 0777);
  int error = write_fully(file, bytes);
  if (error == 0 && fsync(file) != 0) error = errno;
  if (close(file) != 0 && error == 0) error = errno;
  if (error == 0 && rename(draft.c_str(), target.c_str()) != 0) error = errno;
  if (error != 0) unlink(draft.c_str());
  return error;
}

}  // namespace

bool is_stream(const std::string& path) {
  std::error_code error;
  return fs::is_other(path, error) || descriptor_of(path);
}

std::string file_identity(const std::string& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) == 0) return text_of("{} {}", status.st_dev, status.st_ino);
  const fs::path target = final_target(path);
  if (stat(folder_of(target).c_str(), &status) != 0) return path;
  return text_of("{} {} {}", status.st_dev, status.st_ino, target.filename().string());
}

void check_writable(const std::string& path) {
  std::error_code error;
  if (fs::is_directory(path, error) || path.ends_with('/')) refuse("{}: cannot write it: it is a folder", path);
  if (const auto descriptor = descriptor_of(path)) {
    if ((fcntl(*descriptor, F_GETFL) & O_ACCMODE) == O_RDONLY)
      refuse("{}: cannot write it: it is open only for reading", path);
    return;
  }
  if (access(path.c_str(), W_OK) != 0 && errno != ENOENT) refuse("{}: cannot write it: {}", path, std::strerror(errno));
  if (is_stream(path)) return;
  const fs::path folder = folder_of(final_target(path));
  if (access(folder.c_str(), W_OK | X_OK) != 0) {
    refuse("{}: cannot write into the folder {}: {}", path, folder.string(), std::strerror(errno));
  }
  remove_abandoned_drafts(folder);
}

void write_atomically(const std::string& path, std::string_view bytes) {
  const int error = is_stream(path) ? write_stream(path, bytes) : replace_file(final_target(path), bytes);
  if (error != 0) throw RunError(text_of("{}: cannot write it: {}", path, std::strerror(error)));
}

}  // namespace support
}  // namespace tailbound
