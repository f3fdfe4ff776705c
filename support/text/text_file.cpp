#include "support/text/text_file.hpp"

#include <sys/stat.h>

#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "support/base/memory.hpp"
#include "support/base/strings.hpp"

namespace tailbound {
inline namespace support {
namespace {

using namespace std::string_view_literals;

/// What a reader builds from a file is a few times its size.
constexpr double memory_per_byte = 6;

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) {
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8 | second : second << 8 | first;
  };
  std::string text;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    char32_t code = unit(at);
    if ((code & 0xfc00) == 0xd800 && at + 3 < bytes.size()) {
      at += 2;
      code = 0x10000 + ((code & 0x3ff) << 10) + (unit(at) & 0x3ff);
    }
    append_utf8(text, code);
  }
  return text;
}

/// In place, as `to` is never longer than `from`.
void replace_all(std::string& text, std::string_view from, std::string_view to) {
  std::size_t read = text.find(from);
  if (read == std::string::npos) return;
  std::size_t written = read;
  while (read < text.size()) {
    const std::size_t start = read + from.size();
    read = std::min(text.find(from, start), text.size());
    written += to.copy(&text[written], to.size());
    std::memmove(&text[written], &text[start], read - start);
    written += read - start;
  }
  text.resize(written);
}

/// Logs that were captured from a terminal have them.
void drop_colour_codes(std::string& text) {
  std::size_t written = text.find("\x1b[");
  if (written == std::string::npos) return;
  for (std::size_t read = written; read < text.size(); ++read) {
    const std::size_t end =
        text.compare(read, 2, "\x1b[") == 0 ? text.find_first_not_of("0123456789;", read + 2) : std::string::npos;
    if (end != std::string::npos && text[end] == 'm') {
      read = end;
    } else {
      text[written++] = text[read];
    }
  }
  text.resize(written);
}

void check_size(const std::string& name, double bytes) {
  if (bytes > largest_file) refuse("{}: the file is larger than the limit of {}", name, bytes_text(largest_file));
  require_memory(name, memory_per_byte * bytes);
}

}  // namespace

std::string read_all(const std::string& name, std::FILE* file) {
  std::string bytes;
  struct stat status {};
  if (fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode)) {
    check_size(name, static_cast<double>(status.st_size));
    bytes.reserve(status.st_size);
  }
  std::array<char, 1 << 16> block{};
  while (const std::size_t count = std::fread(block.data(), 1, block.size(), file)) {
    check_size(name, static_cast<double>(bytes.size() + count));
    bytes.append(block.data(), count);
    check_cancelled();
  }
  if (std::ferror(file) != 0) refuse("{}: cannot read it: {}", name, std::strerror(errno));
  return bytes;
}

TextFile decode_text(std::string name, std::string bytes) {
  if (bytes.starts_with("\x1f\x8b"))
    refuse("{}: the file is compressed; pipe it through zcat and give - as its name", name);
  if (bytes.starts_with("PK\x03\x04")) refuse("{}: the file is a spreadsheet or zip archive; save it as CSV", name);

  // Without a BOM, UTF-16 shows in the zero byte of its first character.
  const bool big_endian = bytes.starts_with("\xfe\xff") || (bytes.size() > 1 && bytes[0] == 0);
  const bool little_endian = bytes.starts_with("\xff\xfe") || (bytes.size() > 1 && bytes[1] == 0);
  if (big_endian || little_endian) bytes = from_utf16(bytes, big_endian);
  if (bytes.find('\0') != std::string::npos) refuse("{}: the file is not text (it holds zero bytes)", name);

  replace_all(bytes, "\xef\xbb\xbf"sv, ""sv);  // files that were joined have a BOM in the middle too
  replace_all(bytes, "\r\r\n"sv, "\n"sv);
  replace_all(bytes, "\r\n"sv, "\n"sv);
  replace_all(bytes, "\r"sv, "\n"sv);
  replace_all(bytes, "\xc2\xa0"sv, " "sv);
  drop_colour_codes(bytes);
  if (bytes.ends_with('\x1a')) bytes.pop_back();  // the end-of-file mark of DOS
  return {std::move(name), std::move(bytes)};
}

TextFile read_text_file(const InputFile& file) {
  if (file.contents) return decode_text(file.path, *file.contents);
  return file.path == "-" ? decode_text("stdin", read_all("stdin", stdin))
                          : decode_text(file.path, read_bytes(file.path));
}

std::string read_bytes(const std::string& path) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (!file) refuse("{}: cannot read it: {}", path, std::strerror(errno));
  return read_all(path, file.get());
}

}  // namespace support
}  // namespace tailbound
