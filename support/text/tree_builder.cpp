#include "support/text/tree_builder.hpp"

#include <utility>

#include "support/base/memory.hpp"

namespace tailbound {
inline namespace support {

const Tree& Tree::operator[](std::string_view name) const {
  static const Tree absent;
  const auto found = std::ranges::find(children, name, &Tree::key);
  return found == children.end() ? absent : *found;
}

void check_nesting(const TextFile& file, std::size_t line, std::size_t depth) {
  if (depth > deepest_nesting) file.fault(line, "the values nest deeper than the limit of {}", deepest_nesting);
}

TreeBuilder::TreeBuilder(const TextFile& file) : file_(file) {
  // In a list of digits, every second byte is a value.
  require_memory(file.name, static_cast<double>(file.text.size() * sizeof(Tree)) / 2);
}

void TreeBuilder::value(std::string_view text, std::size_t line) {
  check_cancelled_at(open_.back().children.size());
  open_.back().children.push_back({.key = std::exchange(key_, ""), .text = std::string(text), .line = line});
}

void TreeBuilder::open(std::size_t line) {
  check_nesting(file_, line, open_.size());
  open_.push_back({.key = std::exchange(key_, ""), .line = line});
}

void TreeBuilder::close() {
  Tree done = std::move(open_.back());
  open_.pop_back();
  open_.back().children.push_back(std::move(done));
}

}  // namespace support
}  // namespace tailbound
