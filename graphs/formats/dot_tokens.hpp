#pragma once

#include <string>
#include <string_view>

#include "support/text/text_file.hpp"

namespace tailbound::graphs {

/// The tokens of Graphviz's language, without its comments.
class DotTokens {
 public:
  enum class Kind { word, quoted, mark, end };

  explicit DotTokens(const TextFile& file) : file_(file), rest_(file.text) { advance(); }

  [[nodiscard]] std::size_t line() const { return token_line_; }
  [[nodiscard]] bool at_end() const { return kind_ == Kind::end; }
  /// Whether the next token is this mark, or this keyword in any letter case. "->" is "--".
  [[nodiscard]] bool sees(std::string_view token) const;
  /// The same, and takes it if so.
  bool take(std::string_view token);
  void expect(std::string_view token);
  [[nodiscard]] std::string take_name();

 private:
  void skip(std::size_t count);
  void skip_comments();
  void advance();
  void read_quoted();
  [[noreturn]] void unexpected(std::string_view wanted) const;

  const TextFile& file_;
  std::string_view rest_;
  std::size_t line_ = 1;
  std::size_t token_line_ = 1;
  Kind kind_ = Kind::end;
  std::string text_;
};

}  // namespace tailbound::graphs
