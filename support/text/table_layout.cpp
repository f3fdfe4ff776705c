// Tells a table's separator, header and decimal mark from its text.

#include <algorithm>
#include <map>
#include <tuple>

#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/table_reader.hpp"

namespace tailbound {
inline namespace support {
namespace {

/// The lines that a layout is told from.
constexpr std::size_t layout_lines = 200;

struct SplitLine {
  std::size_t number;
  std::string_view text;
  std::vector<std::string_view> cells;
};

bool starts_as_number(std::string_view cell) {
  const std::size_t first = cell.find_first_not_of("+-.");
  return first != std::string_view::npos && is_digit(cell[first]);
}

/// With `comments`, the comment lines in place of the others, without their marks.
std::vector<SplitLine> first_lines(const TextFile& file, char separator, bool comments = false) {
  std::vector<SplitLine> found;
  std::vector<std::string_view> cells;
  for (Lines lines(file.text); found.size() < layout_lines && lines.number() < 100 * layout_lines && lines.next();) {
    std::string_view text = lines.text();
    if (comments != trim(text).starts_with('#')) continue;
    if (comments) text.remove_prefix(std::min(text.find_first_not_of("# \t"), text.size()));
    if (split_cells(text, separator, cells) && !cells.empty()) found.push_back({lines.number(), text, cells});
  }
  return found;
}

/// Under blanks, "Time (ms)" is one name.
std::vector<std::string> names_in(const SplitLine& line, char separator) {
  std::vector<std::string> names;
  for (const std::string_view cell : line.cells) {
    if (separator == blanks && !names.empty() && cell.find_first_of("([") == 0) {
      names.back() += text_of(" {}", cell);
    } else {
      names.push_back(undoubled(cell));
    }
  }
  return names;
}

/// The first line that is as wide as most rows, and has numbers wherever most rows do.
std::size_t first_row(const std::vector<SplitLine>& lines, std::size_t& width) {
  std::map<std::size_t, std::size_t> widths;
  std::vector<std::size_t> numbers;
  std::size_t rows = 0;
  for (const SplitLine& line : lines) {
    if (std::ranges::none_of(line.cells, starts_as_number)) continue;
    ++rows;
    if (++widths[line.cells.size()] >= widths[width]) width = line.cells.size();
    numbers.resize(std::max(numbers.size(), line.cells.size()));
    for (std::size_t i = 0; i < line.cells.size(); ++i) numbers[i] += starts_as_number(line.cells[i]) ? 1 : 0;
  }
  const auto is_row = [&](const SplitLine& line) {
    for (std::size_t i = 0; i < width; ++i) {
      if (2 * numbers[i] >= rows && (i >= line.cells.size() || !starts_as_number(line.cells[i]))) return false;
    }
    return std::ranges::any_of(line.cells, starts_as_number);
  };
  return std::ranges::find_if(lines, is_row) - lines.begin();
}

/// The layout under one separator. Of the lines above the rows, the header is the one that fits them best.
TableLayout layout_under(const TextFile& file, char separator) {
  const std::vector<SplitLine> lines = first_lines(file, separator);
  std::size_t width = 0;
  const std::size_t row = first_row(lines, width);
  TableLayout layout{.separator = separator};
  const auto choose_header = [&](const std::vector<SplitLine>& candidates, bool exact) {
    std::tuple<bool, std::ptrdiff_t> best{false, 0};
    for (const SplitLine& line : candidates) {
      if (row < lines.size() && line.number >= lines[row].number) break;
      std::vector<std::string> names = names_in(line, separator);
      if (exact && width > 0 ? names.size() != width : names.size() < width) continue;
      const std::tuple fit{names.size() == width, std::ranges::count_if(names, [](const std::string& name) {
                             return !starts_as_number(name) && std::ranges::any_of(name, is_letter);
                           })};
      if (fit < best) continue;
      best = fit;
      layout.columns = std::move(names);
      layout.header_line = line.number;
    }
  };
  choose_header(lines, separator == blanks);
  if (layout.header_line == 0 && width > 0) choose_header(first_lines(file, separator, true), true);
  // A line of names that is narrower than the rows is still their header, and they are at fault.
  for (std::size_t i = row; layout.header_line == 0 && separator != blanks && i-- > 0;) {
    if (lines[i].cells.size() < 2 || std::ranges::any_of(lines[i].cells, starts_as_number)) continue;
    return {separator, names_in(lines[i], separator), lines[i].number, lines[i].number + 1};
  }
  // Only a title has this separator.
  if (width == 1 && layout.columns.size() > 1 && separator != blanks) return {};
  for (std::size_t i = layout.columns.size(); i < width; ++i) layout.columns.push_back(std::to_string(i));
  layout.first_line = layout.header_line > 0 || row == lines.size() ? layout.header_line + 1 : lines[row].number;
  return layout;
}

Marks marks_in(std::string_view cell) {
  cell = cell.substr(0, cell.find_first_not_of("0123456789,."));
  const std::size_t last = cell.find_last_of(",.");
  if (last == std::string_view::npos || !is_digit(cell.front()) || !is_digit(cell.back())) return Marks::unknown;
  const bool repeated = cell.find(cell[last]) != last;
  const bool may_group = cell.size() - last == 4;
  if (repeated && !may_group) return Marks::unknown;  // a date or an address
  if (!repeated && may_group && last <= 3 && cell[0] != '0') return Marks::unknown;
  return (cell[last] == ',') != repeated ? Marks::decimal_comma : Marks::decimal_point;
}

/// From the first number that shows it. A file with no comma inside any cell has decimal points.
Marks marks_of(const TextFile& file, const TableLayout& layout) {
  if (file.text.find(layout.separator == ',' ? '"' : ',') == std::string::npos) return Marks::decimal_point;
  std::vector<std::string_view> cells;
  bool points = false;
  for (Lines lines(file.text); lines.next() && !(points && lines.number() > layout.first_line + layout_lines);) {
    if (lines.number() < layout.first_line || !split_fields(lines.text(), layout.separator, cells)) continue;
    for (const std::string_view cell : cells) {
      if (marks_in(cell) == Marks::decimal_comma) return Marks::decimal_comma;
      points = points || marks_in(cell) == Marks::decimal_point;
    }
  }
  return points ? Marks::decimal_point : Marks::unknown;
}

std::optional<TableLayout> json_layout(const TextFile& file) {
  TableLayout layout{.separator = '{', .marks = Marks::decimal_point};
  for (Lines lines(file.text); lines.number() < layout_lines && lines.next();) {
    const std::string_view text = trim(lines.text());
    if (text.empty() || text.starts_with('#')) continue;
    if (layout.header_line == 0 && !text.starts_with('{')) return std::nullopt;
    layout.header_line = 1;
    if (!scan_json_object(
            text, [&](std::string_view key, std::string_view) { add_once(layout.columns, std::string(key)); })) {
      file.fault(lines.number(), "{} is not a JSON object", in_quotes(text));
    }
  }
  return layout.header_line == 0 ? std::nullopt : std::optional(layout);
}

}  // namespace

bool split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells) {
  if (!split_fields(line, separator, cells)) return false;
  for (std::size_t i = 1; separator == blanks && i < cells.size(); ++i) {
    if (cells[i].empty() || starts_as_number(cells[i]) || !starts_as_number(cells[i - 1]) ||
        !(cells[i].ends_with('s') || cells[i].ends_with('B')))
      continue;
    const std::string one = text_of("1{}", cells[i]);
    if (!parse_quantity(one, Unit::seconds) && !parse_quantity(one, Unit::bytes)) continue;
    cells[i - 1] = {cells[i - 1].data(), cells[i].data() + cells[i].size()};
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return true;
}

TableLayout find_layout(const TextFile& file, Warnings& warnings) {
  if (const auto layout = json_layout(file)) return *layout;
  TableLayout best;
  const auto merit = [](const TableLayout& layout) {
    return std::tuple(layout.columns.size() > 1 && layout.header_line > 0,
                      layout.separator != blanks && layout.columns.size() > 1, !layout.columns.empty());
  };
  for (const char separator : {'\t', ';', '|', ',', blanks}) {
    TableLayout layout = layout_under(file, separator);
    if (merit(layout) > merit(best) || (best.columns.size() == 1 && layout.columns.size() > 1))
      best = std::move(layout);
  }
  if (best.columns.empty()) refuse("{}: the file is empty", file.name);
  best.marks = marks_of(file, best);
  const std::vector<SplitLine> lines = first_lines(file, best.separator);
  const std::size_t table_line = best.header_line > 0 ? best.header_line : best.first_line;
  if (!lines.empty() && lines.front().number < table_line && !lines.front().text.starts_with("sep=")) {
    warnings.add("title-row", text_of("{}:{}: took {} as a title; the table starts on line {}", file.name,
                                      lines.front().number, in_quotes(lines.front().text), table_line));
  }
  return best;
}

}  // namespace support
}  // namespace tailbound
