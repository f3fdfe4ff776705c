#include "support/base/strings.hpp"

#include <utf8.h>
#include <array>
#include <bit>

#include "support/base/format.hpp"

namespace tailbound {
inline namespace support {

std::string lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return result;
}

std::string squeezed(std::string_view text) {
  std::string result = lower(text);
  std::erase_if(result, [](char c) { return !is_letter(c) && !is_digit(c); });
  return result;
}

std::string natural_key(std::string_view text) {
  std::string key;
  while (!text.empty()) {
    const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(text, is_digit) - text.begin());
    const std::size_t zeros = std::min(text.find_first_not_of('0'), digits);
    // A longer number is a larger one, so its length comes first.
    key += digits == 0 ? text.substr(0, 1) : text_of("{:09}{}", digits - zeros, text.substr(zeros, digits - zeros));
    text.remove_prefix(std::max<std::size_t>(digits, 1));
  }
  return key;
}

std::vector<std::string_view> split_words(std::string_view text) {
  std::vector<std::string_view> words;
  for (text = trim(text); !text.empty(); text = trim(text.substr(words.back().size())))
    words.push_back(text.substr(0, text.find_first_of(" \t")));
  return words;
}

std::vector<std::string_view> split(std::string_view text, char separator) {
  std::vector<std::string_view> parts;
  for (;;) {
    const std::size_t end = text.find(separator);
    parts.push_back(trim(text.substr(0, end)));
    if (end == std::string_view::npos) return parts;
    text.remove_prefix(end + 1);
  }
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

std::string alternatives(std::vector<std::string> names) {
  if (names.size() < 2) return join(names, "");
  const std::string last = names.back();
  names.pop_back();
  return join(names, ", ") + " or " + last;
}

std::string as_utf8(std::string_view text) {
  std::string result;
  for (std::size_t bad = 0; (bad = utf8::find_invalid(text)) != std::string_view::npos; text.remove_prefix(bad + 1))
    result += text_of("{}\\x{:02x}", text.substr(0, bad), static_cast<unsigned char>(text[bad]));
  return result += text;
}

std::string printable(std::string_view text, std::string_view kept) {
  const std::string valid = as_utf8(text);
  std::string result;
  for (auto next = valid.begin(); next != valid.end();) {
    const auto start = next;
    const std::uint32_t code = utf8::next(next, valid.end());
    const bool control = (code < 0x20 || code == 0x7f) && kept.find(*start) == std::string_view::npos;
    const bool forbidden_in_xml = code == 0xfffe || code == 0xffff;
    for (const char byte : std::string_view(start, next)) {
      control || forbidden_in_xml ? result += text_of("\\x{:02x}", static_cast<unsigned char>(byte)) : result += byte;
    }
  }
  return result;
}

std::string in_quotes(std::string_view text) {
  constexpr std::size_t longest = 100;
  if (text.size() <= longest) return text_of("'{}'", printable(text));
  std::size_t end = longest;
  while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0) == 0x80) --end;  // not inside a UTF-8 character
  return text_of("'{}...'", printable(text.substr(0, end)));
}

std::string choose(std::string_view what, std::string_view text, const std::vector<std::string>& names) {
  std::string name = lower(trim(text));
  if (name.empty()) return names.front();
  if (std::ranges::find(names, name) == names.end()) {
    refuse("{}: {} is not known; use {}", what, in_quotes(text), alternatives(names));
  }
  return name;
}

void add_once(std::vector<std::string>& messages, const std::string& message) {
  if (std::ranges::find(messages, message) == messages.end()) messages.push_back(message);
}

}  // namespace support
}  // namespace tailbound
