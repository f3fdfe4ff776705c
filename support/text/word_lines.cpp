#include "support/text/word_lines.hpp"

#include "support/base/strings.hpp"
#include "support/text/fields.hpp"

namespace tailbound {
inline namespace support {

bool WordLines::next(bool blank_too) {
  while (lines_.next()) {
    const std::string_view line = trim(lines_.text());
    if (line.starts_with('%') || line.starts_with('#')) continue;
    if (!split_fields(line, {}, words_)) words_ = {line};
    if (blank_too || !words_.empty()) return true;
  }
  words_.clear();
  return false;
}

bool WordLines::all_digits() const { return std::ranges::all_of(words_, is_digits); }

}  // namespace support
}  // namespace tailbound
