// Ten million lines of a log must take seconds, so this finds a flat object's members without building anything.

#include <charconv>

#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/table_reader.hpp"

namespace tailbound {
inline namespace support {
namespace {

/// Takes a key or a value off the front of `text`, with the `:`, `,` or `}` that ends it. Returns that, or 0.
char take_item(std::string_view& text, std::string_view& item) {
  int depth = 0;
  bool in_string = false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    if (c == '"') in_string = !in_string;
    if (in_string) {
      i += c == '\\' ? 1 : 0;
    } else if (depth == 0 && (c == ':' || c == ',' || c == '}')) {
      item = trim(text.substr(0, i));
      if (item.size() > 1 && item.front() == '"' && item.back() == '"') item = item.substr(1, item.size() - 2);
      text.remove_prefix(i + 1);
      return c;
    } else {
      depth += static_cast<int>(c == '{' || c == '[') - static_cast<int>(c == '}' || c == ']');
    }
  }
  return 0;
}

}  // namespace

bool scan_json_object(std::string_view line, const std::function<void(std::string_view, std::string_view)>& visit) {
  line = trim(line);
  if (line == "{}") return true;
  if (!line.starts_with('{')) return false;
  line.remove_prefix(1);
  char end = ',';
  for (std::string_view key, value; end == ',';) {
    if (take_item(line, key) != ':') return false;
    end = take_item(line, value);
    visit(key, value);
  }
  return end == '}' && (line.empty() || line == ",");
}

std::string json_unescaped(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] != '\\' || i + 1 == text.size()) {
      plain += text[i];
    } else if (unsigned code = 0; text[++i] == 'u' && i + 4 < text.size()) {
      std::from_chars(&text[i + 1], &text[i + 1] + 4, code, 16);
      append_utf8(plain, code);
      i += 4;
    } else {
      plain += text[i] == 'n' ? '\n' : text[i] == 't' ? '\t' : text[i];
    }
  }
  return plain;
}

}  // namespace support
}  // namespace tailbound
