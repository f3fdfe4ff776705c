#include "support/text/file_bytes.hpp"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

#include <array>
#include <cerrno>
#include <cstring>
#include <memory>

#include "support/base/cancellation.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"

namespace tailbound {
inline namespace support {
namespace {

using Block = std::array<char, 1 << 16>;

void check_size(const std::string& name, std::size_t size) {
  constexpr double memory_per_byte = 6;  // what a reader builds from a file is a few times its size
  const auto bytes = static_cast<double>(size);
  if (bytes > largest_file) refuse("{}: the file is larger than the limit of {}", name, bytes_text(largest_file));
  require_memory(name, memory_per_byte * bytes);
}

[[noreturn]] void refuse_unreadable(const std::string& name) {
  refuse("{}: cannot read it: {}", name, std::strerror(errno));
}

}  // namespace

std::string read_all(const std::string& name, int descriptor) {
  constexpr int longest_wait_ms = 100;
  std::string bytes;
  struct stat status {};
  if (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(name, status.st_size);
    bytes.reserve(status.st_size);
  }
  Block block{};
  for (pollfd ready{.fd = descriptor, .events = POLLIN};; check_cancelled()) {
    if (poll(&ready, 1, longest_wait_ms) <= 0) continue;
    const ssize_t count = read(descriptor, block.data(), block.size());
    if (count == 0) return bytes;
    if (count < 0 && errno != EINTR && errno != EAGAIN) refuse_unreadable(name);
    if (count < 0) continue;
    check_size(name, bytes.size() + count);
    bytes.append(block.data(), count);
  }
}

std::string read_bytes(const std::string& path) {
  // Without blocking, so that the wait for a named pipe's writer can be cancelled too.
  int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
  if (descriptor < 0) refuse_unreadable(path);
  const std::unique_ptr<int, void (*)(int*)> closer(&descriptor, [](int* open_file) { close(*open_file); });
  return read_all(path, descriptor);
}

std::string gunzipped(const std::string& name, std::string_view bytes) {
  constexpr int gzip_header = 16;
  z_stream stream{};
  if (inflateInit2(&stream, MAX_WBITS + gzip_header) != Z_OK) throw std::bad_alloc();
  const std::unique_ptr<z_stream, int (*)(z_stream*)> ender(&stream, inflateEnd);
  std::string text;
  Block block{};
  for (;; check_cancelled()) {
    const std::size_t offered = std::min(bytes.size(), block.size());
    stream.next_in = reinterpret_cast<Bytef*>(const_cast<char*>(bytes.data()));
    stream.avail_in = offered;
    stream.next_out = reinterpret_cast<Bytef*>(block.data());
    stream.avail_out = block.size();
    const int status = inflate(&stream, Z_NO_FLUSH);
    if (status != Z_OK && status != Z_STREAM_END)
      refuse("{}: the gzip file is {}", name, status == Z_BUF_ERROR ? "cut short" : "damaged");
    bytes.remove_prefix(offered - stream.avail_in);
    check_size(name, text.size() + block.size() - stream.avail_out);
    text.append(block.data(), block.size() - stream.avail_out);
    if (status != Z_STREAM_END) continue;
    if (bytes.find_first_not_of('\0') == std::string_view::npos) return text;
    inflateReset(&stream);
  }
}

}  // namespace support
}  // namespace tailbound
