#include "support/text/text_file.hpp"

#include <unistd.h>

#include <cstring>
#include <utility>

#include "support/base/strings.hpp"
#include "support/text/file_bytes.hpp"

namespace tailbound {
inline namespace support {
namespace {

using namespace std::string_view_literals;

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

/// Text that was pasted from a chat or a ticket has them. Their lines stay, so that line numbers hold.
void blank_code_fences(std::string& text) {
  for (std::size_t at = text.find("```"); at != std::string::npos; at = text.find("```", at + 1)) {
    if (at > 0 && text[at - 1] != '\n') continue;
    for (; at < text.size() && text[at] != '\n'; ++at) text[at] = ' ';
  }
}

/// Names the files that people are likely to give by mistake.
void refuse_binary_formats(const std::string& name, std::string_view bytes) {
  struct Signature {
    std::string_view start;
    const char* advice;
  };
  constexpr std::size_t tar_mark = 257;
  for (const auto& [start, advice] :
       {Signature{"PK\x03\x04", "a spreadsheet or zip archive; save it as CSV"},
        {"\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
        {"PAR1\x15", "in the Parquet format; export it as CSV"},
        {"\x89HDF", "in the HDF5 format; export it as CSV"},
        {"SQLite format 3", "an SQLite database; export a table as CSV"},
        {"BZh91AY&SY", "compressed with bzip2; pipe it through bzcat and give - as its name"},
        {"\xfd"
         "7zXZ",
         "compressed with xz; pipe it through xzcat and give - as its name"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd; pipe it through zstdcat and give - as its name"}}) {
    if (bytes.starts_with(start)) refuse("{}: the file is {}", name, advice);
  }
  if (contains(bytes.substr(0, 64), "brain.Event:"))
    refuse("{}: the file holds TensorBoard's events; download the step time of each rank from TensorBoard as CSV",
           name);
  if (bytes.size() > tar_mark && bytes[tar_mark - 1] == 0 && bytes.substr(tar_mark).starts_with("ustar"))
    refuse("{}: the file is a tar archive; unpack it, and give the files in it", name);
}

}  // namespace

TextFile decode_text(std::string name, std::string bytes) {
  if (bytes.starts_with("\x1f\x8b")) {
    ByteStream stream(name, std::string_view(bytes));
    stream.unpack();
    bytes = stream.rest();
  }
  refuse_binary_formats(name, bytes);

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
  blank_code_fences(bytes);
  if (bytes.ends_with('\x1a')) bytes.pop_back();  // the end-of-file mark of DOS
  return {std::move(name), std::move(bytes)};
}

std::string name_of(const InputFile& file) { return file.path == "-" && !file.contents ? "stdin" : file.path; }

std::string bytes_of(const InputFile& file, Digest digest) {
  const auto open = [&] {
    if (file.contents) return ByteStream(file.path, std::string_view(*file.contents));
    return file.path == "-" ? ByteStream(name_of(file), STDIN_FILENO) : ByteStream(file.path);
  };
  ByteStream stream = open();
  if (digest == nullptr) return stream.rest();
  stream.unpack();
  return digest(stream);
}

void drop_unfinished_line(TextFile& file, Warnings& warnings) {
  const std::string_view text = trim(file.text);
  const std::size_t end = text.rfind('\n');
  if (end == std::string_view::npos || !text.starts_with('{') || !trim(text.substr(0, end)).ends_with('}')) return;
  const std::string_view last = text.substr(end + 1);
  if (!last.starts_with('{') || std::ranges::count(last, '{') <= std::ranges::count(last, '}')) return;
  warnings.add("dropped-rows", text_of("{}: skipped its last line, which is cut short", file.name));
  file.text.resize(last.data() - file.text.data());
}

}  // namespace support
}  // namespace tailbound
