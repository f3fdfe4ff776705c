#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

namespace tailbound {
inline namespace support {

[[nodiscard]] constexpr bool is_blank(char c) { return c == ' ' || c == '\t'; }
[[nodiscard]] constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
[[nodiscard]] constexpr bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

[[nodiscard]] constexpr std::string_view trim(std::string_view text) {
  while (!text.empty() && is_blank(text.front())) text.remove_prefix(1);
  while (!text.empty() && is_blank(text.back())) text.remove_suffix(1);
  return text;
}

[[nodiscard]] std::string lower(std::string_view text);

/// In lower case, and without the marks between words: "Msg_Size" is "msgsize".
[[nodiscard]] std::string squeezed(std::string_view text);

/// Sorts as the text would if its runs of digits compared as numbers, so that mlx5_2 precedes mlx5_10.
[[nodiscard]] std::string natural_key(std::string_view text);

[[nodiscard]] constexpr bool contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}

[[nodiscard]] inline bool is_one_of(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, text) != choices.end();
}

/// Whether it is one digit or more, and nothing else.
[[nodiscard]] inline bool is_digits(std::string_view text) {
  return !text.empty() && std::ranges::all_of(text, is_digit);
}

/// The runs of characters between blanks.
[[nodiscard]] std::vector<std::string_view> split_words(std::string_view text);

/// The trimmed parts, empty ones included.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

[[nodiscard]] std::string join(const std::vector<std::string>& parts, std::string_view separator);

/// "a, b or c".
[[nodiscard]] std::string alternatives(std::vector<std::string> names);

/// Spells out as \xNN the bytes that are not UTF-8, which a path or an argument may have.
[[nodiscard]] std::string as_utf8(std::string_view text);

/// Spells out control characters other than those `kept`, and bytes that are not UTF-8. A user's text can then neither
/// break a line or an XML file, nor steer a terminal.
[[nodiscard]] std::string printable(std::string_view text, std::string_view kept = "");

/// A user's text for a message: in quotes, and cut short if it is long.
[[nodiscard]] std::string in_quotes(std::string_view text);

/// `text` in lower case, which must be one of `names`; empty text is the first. `what` starts the refusal.
[[nodiscard]] std::string choose(std::string_view what, std::string_view text, const std::vector<std::string>& names);

/// The entry of a table whose `name` is `text`.
template <class Entry>
[[nodiscard]] const Entry& choose_entry(std::string_view what, std::string_view text, const std::vector<Entry>& table) {
  std::vector<std::string> names(table.size());
  std::ranges::transform(table, names.begin(), [](const Entry& entry) { return std::string(entry.name); });
  return table[std::ranges::find(names, choose(what, text, names)) - names.begin()];
}

/// Appends `message` unless it is there already.
void add_once(std::vector<std::string>& messages, const std::string& message);

}  // namespace support
}  // namespace tailbound
