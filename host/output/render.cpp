#include <algorithm>
#include <cmath>

#include "host/output/json.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/fields.hpp"

namespace tailbound {
namespace {

/// A spreadsheet would run text that starts as a formula does, so that gets a leading apostrophe.
std::string csv_cell(const Cell& cell) {
  std::string text = cell_text(cell);
  if (!std::holds_alternative<std::string>(cell)) return text;
  if (text.find_first_of("=+-@\t\r") == 0) text.insert(0, 1, '\'');
  return text.find_first_of(",\"\r\n") == std::string::npos ? text : csv_quoted(text);
}

std::string csv_rows(const Table& table) {
  std::string text;
  const auto add_line = [&](const auto& cells) {
    for (const auto& cell : cells) (text += csv_cell(cell)) += &cell == &cells.back() ? '\n' : ',';
  };
  add_line(table.columns());
  for (std::size_t row = 0; row < table.size(); ++row) add_line(table.cells(row));
  return text;
}

std::string readable(const Cell& cell) {
  const auto* number = std::get_if<double>(&cell);
  return number != nullptr && *number != std::floor(*number) ? text_of("{:.6g}", *number) : printable(cell_text(cell));
}

std::size_t width_of(const std::string& text) {
  return std::ranges::count_if(text, [](char c) { return (static_cast<unsigned char>(c) & 0xc0) != 0x80; });
}

struct TextColumn {
  std::vector<std::string> lines;
  bool numeric = false;
};

std::string aligned(const std::vector<TextColumn>& columns) {
  if (columns.empty()) return "";
  std::vector<std::string> lines(columns.front().lines.size());
  for (const TextColumn& column : columns) {
    const std::size_t width = width_of(std::ranges::max(column.lines, {}, width_of));
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string padding(width - width_of(column.lines[i]), ' ');
      lines[i] += (column.numeric ? padding + column.lines[i] : column.lines[i] + padding) + "  ";
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + "\n";
}

/// To fit a terminal, a column that is the same in every row stands once above the others, and an empty one is left
/// out.
std::string readable_rows(const Table& table) {
  std::vector<TextColumn> constants(2);
  std::vector<TextColumn> varying;
  for (std::size_t i = 0; i < table.columns().size() && table.size() > 0; ++i) {
    TextColumn column{{printable(table.columns()[i])}};
    for (std::size_t row = 0; row < table.size(); ++row) {
      column.lines.push_back(readable(table.cells(row)[i]));
      column.numeric = column.numeric || cell_number(table.cells(row)[i]);
    }
    if (std::count(column.lines.begin() + 1, column.lines.end(), column.lines[1]) < std::ssize(column.lines) - 1) {
      varying.push_back(std::move(column));
    } else if (!column.lines[1].empty()) {
      constants[0].lines.push_back(column.lines[0]);
      constants[1].lines.push_back(column.lines[1]);
    }
  }
  if (constants[0].lines.empty()) return aligned(varying);
  return aligned(constants) + (varying.empty() ? "" : "\n") + aligned(varying);
}

}  // namespace

std::string render(const Table& table, Format format) {
  if (format == Format::json) return output::json_rows(table);
  return format == Format::csv ? csv_rows(table) : readable_rows(table);
}

}  // namespace tailbound
