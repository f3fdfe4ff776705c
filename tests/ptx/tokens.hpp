#pragma once

#include <algorithm>
#include <cctype>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

#include "tests/ptx/fault.hpp"

namespace tailbound::ptx {

/// Splits PTX into words and single punctuation marks. An opcode with its modifiers is one word.
class Tokens {
 public:
  explicit Tokens(std::string_view text) : rest_(text) {}

  [[nodiscard]] std::string_view peek() {
    skip_blanks();
    std::size_t length = 0;
    while (length < rest_.size() && in_word(rest_[length])) length += rest_.substr(length + 1, 2) == "::" ? 3 : 1;
    return rest_.substr(0, std::max<std::size_t>(length, 1));
  }

  std::string_view next() {
    const std::string_view token = peek();
    if (token.empty()) throw Fault("the PTX ends too soon");
    rest_.remove_prefix(token.size());
    return token;
  }

  bool take(std::string_view token) {
    if (peek() != token) return false;
    next();
    return true;
  }

  void expect(std::string_view token) {
    if (!take(token)) throw Fault("unknown syntax: " + std::string(rest_of_line()));
  }

  std::string_view rest_of_line() {
    const std::string_view line = rest_.substr(0, rest_.find('\n'));
    rest_.remove_prefix(line.size());
    return line;
  }

  [[nodiscard]] bool at_number() { return peek() == "-" || peek().find_first_of("0123456789") == 0; }

  /// The bits of an integer, or of a float in the hexadecimal forms 0f and 0d.
  std::uint64_t number() {
    const bool negative = take("-");
    const std::string_view word = next();
    const bool hexadecimal = word.size() > 2 && word[0] == '0' && std::isalpha(word[1]) != 0;
    const char* const end = word.data() + word.size() - (word.ends_with('U') ? 1 : 0);
    std::uint64_t value = 0;
    if (std::from_chars(word.data() + (hexadecimal ? 2 : 0), end, value, hexadecimal ? 16 : 10).ptr != end) {
      throw Fault("unknown number " + std::string(word));
    }
    return negative ? -value : value;
  }

 private:
  static bool in_word(char c) {
    return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_' || c == '$' || c == '%' || c == '.';
  }

  void skip_blanks() {
    while (true) {
      rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
      if (!rest_.starts_with("//")) return;
      rest_of_line();
    }
  }

  std::string_view rest_;
};

}  // namespace tailbound::ptx
