#include "graphs/formats/dot_tokens.hpp"

#include <utility>

#include "support/base/strings.hpp"

namespace tailbound::graphs {

void DotTokens::skip(std::size_t count) {
  count = std::min(count, rest_.size());
  line_ += std::ranges::count(rest_.substr(0, count), '\n');
  rest_.remove_prefix(count);
}

void DotTokens::skip_comments() {
  for (;;) {
    skip(rest_.find_first_not_of(" \t\n"));
    if (rest_.starts_with("/*")) {
      if (rest_.find("*/", 2) == std::string_view::npos) file_.fault(line_, "a comment is left open");
      skip(rest_.find("*/", 2) + 2);
    } else if (rest_.starts_with("//") || rest_.starts_with('#')) {
      skip(rest_.find('\n'));
    } else {
      return;
    }
  }
}

void DotTokens::read_quoted() {
  std::size_t i = 1;
  for (; i < rest_.size() && rest_[i] != '"'; ++i) {
    const bool escape = rest_[i] == '\\' && i + 1 < rest_.size() &&
                        std::string_view("\"\\\n").find(rest_[i + 1]) != std::string_view::npos;
    i += escape ? 1 : 0;
    if (!escape || rest_[i] != '\n') text_ += rest_[i];
  }
  if (i >= rest_.size()) file_.fault(line_, "a quote is left open");
  skip(i + 1);
  skip_comments();
}

void DotTokens::advance() {
  skip_comments();
  token_line_ = line_;
  text_.clear();
  kind_ = rest_.empty() ? Kind::end : Kind::quoted;
  if (rest_.empty()) return;
  if (rest_.front() == '"') {
    for (read_quoted(); rest_.starts_with('+'); read_quoted()) {
      skip(1);
      skip_comments();
      if (!rest_.starts_with('"')) file_.fault(line_, "a + must join two quoted strings");
    }
    return;
  }
  std::size_t length = 0;
  if (rest_.front() == '<') {
    for (int depth = 0; length == 0 || depth > 0; ++length) {
      if (length == rest_.size()) file_.fault(line_, "an HTML string is left open");
      depth += static_cast<int>(rest_[length] == '<') - static_cast<int>(rest_[length] == '>');
    }
    text_ = rest_.substr(1, length - 2);
    return skip(length);
  }
  const auto is_link = [&](std::size_t at) {
    return rest_.substr(at).starts_with("--") || rest_.substr(at).starts_with("->");
  };
  const auto in_word = [](char c) {
    return is_letter(c) || is_digit(c) || c == '_' || c == '.' || c == '-' || (c & 0x80) != 0;
  };
  while (length < rest_.size() && in_word(rest_[length]) && !is_link(length)) ++length;
  kind_ = length == 0 ? Kind::mark : Kind::word;
  text_ = is_link(0) ? "--" : rest_.substr(0, std::max<std::size_t>(length, 1));
  skip(text_.size());
}

bool DotTokens::sees(std::string_view token) const {
  return kind_ != Kind::quoted && text_.size() == token.size() && lower(text_) == token;
}

bool DotTokens::take(std::string_view token) {
  if (!sees(token)) return false;
  advance();
  return true;
}

void DotTokens::unexpected(std::string_view wanted) const {
  file_.fault(token_line_, "expected {}, but found {}", wanted, at_end() ? "the end of the file" : in_quotes(text_));
}

void DotTokens::expect(std::string_view token) {
  if (!take(token)) unexpected(in_quotes(token));
}

std::string DotTokens::take_name() {
  if (kind_ != Kind::word && kind_ != Kind::quoted) unexpected("a name");
  std::string name = std::move(text_);
  advance();
  return name;
}

}  // namespace tailbound::graphs
