#define FMT_HEADER_ONLY
#include "support/base/format.hpp"

#include <array>
#include <charconv>
#include <cmath>
#include <cstdint>

#include "support/base/mention_marks.hpp"

namespace tailbound {
inline namespace support {

std::string mention(std::string_view parameter) { return mention_start + std::string(parameter) + mention_end; }

std::string with_mentions(std::string_view text) {
  std::string marked(text);
  bool inside = false;
  for (char& c : marked) {
    if (c != '`') continue;
    c = inside ? mention_end : mention_start;
    inside = !inside;
  }
  return marked;
}

std::string format_list(fmt::string_view pattern, fmt::format_args arguments) {
  const std::string_view text(pattern.data(), pattern.size());
  return text.find('`') == std::string_view::npos ? fmt::vformat(pattern, arguments)
                                                  : fmt::vformat(with_mentions(text), arguments);
}

std::string number_text(double value) {
  if (std::abs(value) <= 0x1p53 && value == std::floor(value)) return std::to_string(static_cast<std::int64_t>(value));
  // A large table is mostly numbers, which to_chars writes several times faster than fmt does.
  std::array<char, 32> digits{};
  return {digits.data(),
          std::to_chars(digits.data(), digits.data() + digits.size(), value, std::chars_format::general, 12).ptr};
}

std::string counted(double count, const std::string& noun) {
  return text_of("{} {}{}", number_text(count), noun, count == 1 ? "" : "s");
}

}  // namespace support
}  // namespace tailbound
