// Tables for people. A column that is the same in every row stands once above the others, and an empty one is left out.

#include <algorithm>
#include <cmath>

#include "host/output/cells.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound {
namespace {

constexpr std::size_t gutter = 2;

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

  [[nodiscard]] std::size_t width() const { return width_of(std::ranges::max(lines, {}, width_of)); }
};

std::string aligned(const std::vector<TextColumn>& columns) {
  if (columns.empty()) return "";
  std::vector<std::string> lines(columns.front().lines.size());
  for (const TextColumn& column : columns) {
    const std::size_t width = column.width();
    for (std::size_t i = 0; i < lines.size(); ++i) {
      const std::string padding(width - width_of(column.lines[i]), ' ');
      lines[i] += (column.numeric ? padding + column.lines[i] : column.lines[i] + padding) + std::string(gutter, ' ');
    }
  }
  for (std::string& line : lines) line.erase(line.find_last_not_of(' ') + 1);
  return join(lines, "\n") + "\n";
}

std::size_t total_width(const std::vector<TextColumn>& columns) {
  std::size_t total = 0;
  for (const TextColumn& column : columns) total += (total > 0 ? gutter : 0) + column.width();
  return total;
}

/// A line for each column, in blocks of as many rows as fit.
std::string on_its_side(const std::vector<TextColumn>& columns, std::size_t width) {
  const auto row_as_column = [&](std::size_t line) {
    TextColumn turned{.numeric = line > 0};
    for (const TextColumn& column : columns) turned.lines.push_back(column.lines[line]);
    return turned;
  };
  std::string text;
  std::vector<TextColumn> block{row_as_column(0)};
  for (std::size_t line = 1; line < columns.front().lines.size(); ++line) {
    TextColumn row = row_as_column(line);
    if (block.size() > 1 && total_width(block) + gutter + row.width() > width) {
      text += aligned(block) + "\n";
      block.resize(1);
    }
    block.push_back(std::move(row));
  }
  return text + aligned(block);
}

/// Columns of prose would leave room for one row per block, so they follow upright, beside the first column.
std::string narrowed(std::vector<TextColumn> columns, std::size_t width) {
  constexpr std::size_t widest_turned = 24;
  const auto prose = std::stable_partition(columns.begin() + 1, columns.end(),
                                           [](const TextColumn& column) { return column.width() <= widest_turned; });
  std::string below;
  for (auto column = prose; column != columns.end(); ++column) below += "\n" + aligned({columns.front(), *column});
  columns.erase(prose, columns.end());
  return (total_width(columns) > width ? on_its_side(columns, width) : aligned(columns)) + below;
}

}  // namespace

std::string render_to_fit(const Table& table, std::size_t width) {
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
  std::string rows = total_width(varying) > width ? narrowed(varying, width) : aligned(varying);
  if (constants[0].lines.empty()) return rows;
  return aligned(constants) + (varying.empty() ? "" : "\n") + rows;
}

}  // namespace tailbound
