#define FMT_HEADER_ONLY
#include "support/base/format.hpp"

#include <cmath>

#include "support/base/mention_marks.hpp"

namespace tailbound::inline support {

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
  if (value == 0) return "0";
  const bool whole = std::abs(value) <= 0x1p53 && value == std::floor(value);
  return whole ? text_of("{:.0f}", value) : text_of("{:.12g}", value);
}

std::string counted(double count, const std::string& noun) {
  return text_of("{} {}{}", number_text(count), noun, count == 1 ? "" : "s");
}

}  // namespace tailbound::inline support
