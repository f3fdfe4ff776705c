#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "support/text/document.hpp"

namespace tailbound {
inline namespace support {

/// Makes trees from a parser's events.
class TreeBuilder {
 public:
  /// Refuses a file whose trees would not fit in memory.
  explicit TreeBuilder(const TextFile& file);

  /// Names the next value.
  void key(std::string_view name) { key_ = name; }
  void value(std::string_view text, std::size_t line);
  /// Starts a list or an object. Refuses one that nests too deep.
  void open(std::size_t line);
  void close();

  [[nodiscard]] std::vector<Tree> finish() { return std::move(open_.front().children); }

 private:
  const TextFile& file_;
  std::vector<Tree> open_ = std::vector<Tree>(1);
  std::string key_;
};

void check_nesting(const TextFile& file, std::size_t line, std::size_t depth);

}  // namespace support
}  // namespace tailbound
