#include "support/text/named_values.hpp"

#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/unit_names.hpp"

namespace tailbound {
inline namespace support {
namespace {

constexpr std::string_view pair_ends = ",;|\t}";

std::string_view without_quotes(std::string_view text) {
  const bool quoted = text.size() > 1 && (text.front() == '\'' || text.front() == '"') && text.back() == text.front();
  return quoted ? text.substr(1, text.size() - 2) : text;
}

/// The last words of `text` that can be a name.
std::string_view name_at_end(std::string_view text) {
  text = trim(text.substr(text.find_last_of(",;|\t{") + 1));
  std::size_t start = text.size();
  for (std::string_view rest = text; !rest.empty(); rest = trim(text.substr(0, start))) {
    const std::size_t word_start = rest.rfind(' ') + 1;
    const std::string_view word = rest.substr(word_start);
    const bool is_last = start == text.size();
    if (is_digit(word.front()) || is_one_of(word, {"-", "DEBUG", "INFO", "WARNING"}) ||
        (!is_last && (word.ends_with(']') || word.ends_with(':'))))
      break;
    start = word_start;
  }
  return without_quotes(text.substr(start));
}

/// A word, with the digits after a comma within a number, and the unit that may follow it.
std::string_view value_at_start(std::string_view text) {
  const auto word_end = [&](std::size_t at) {
    for (; at < text.size() && text[at] != ' '; ++at) {
      const bool within_number =
          text[at] == ',' && at > 0 && is_digit(text[at - 1]) && is_digit(text[std::min(at + 1, text.size() - 1)]);
      if (!within_number && contains(pair_ends, text.substr(at, 1))) break;
    }
    return at;
  };
  const std::size_t end = word_end(0);
  if (end == text.size() || text[end] != ' ' || !starts_as_number(text.substr(0, end))) return text.substr(0, end);
  const std::size_t unit_end = word_end(end + 1);
  return text.substr(0, is_unit(text.substr(end + 1, unit_end - end - 1)) ? unit_end : end);
}

}  // namespace

void find_named_values(std::string_view line, std::vector<NamedValue>& found) {
  found.clear();
  std::size_t start = 0;
  for (std::size_t mark = line.find_first_of(":="); mark < line.size(); mark = line.find_first_of(":=", mark + 1)) {
    const std::string_view value = value_at_start(trim(line.substr(mark + 1)));
    // Neither 12:30 nor train.py:12] is a pair, and nor is the first half of "INFO: step: 5".
    const bool glued = line[mark] == ':' && value.data() == line.data() + mark + 1;
    const bool is_pair = !value.empty() && !value.ends_with(':') && !contains(value, "=") &&
                         (!glued || (mark > 0 && (is_letter(line[mark - 1]) || line[mark - 1] == '\'') &&
                                     is_digit(value.front()) && !value.ends_with(']')));
    const std::string_view name = is_pair ? name_at_end(line.substr(start, mark - start)) : "";
    start = mark + 1;
    if (name.empty()) continue;
    found.push_back({name, without_quotes(value)});
    start = value.data() + value.size() - line.data();
    mark = start - 1;
  }
}

}  // namespace support
}  // namespace tailbound
