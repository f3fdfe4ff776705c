#include "support/text/table_layout.hpp"

#include <algorithm>
#include <map>
#include <tuple>

#include "support/base/strings.hpp"
#include "support/text/document.hpp"
#include "support/text/unit_names.hpp"

namespace tailbound {
inline namespace support {
namespace {

struct SplitLine {
  std::size_t number;
  std::string_view text;
  Cells cells;
};

using SplitLines = std::vector<SplitLine>;

/// With `comments`, the comment lines in place of the others, without their marks.
SplitLines first_lines(const TextFile& file, const TableLayout& layout, bool comments = false) {
  SplitLines found;
  Cells cells;
  for (Lines lines(file.text); found.size() < layout_lines && lines.number() < 100 * layout_lines && lines.next();) {
    std::string_view text = lines.text();
    if (comments != trim(text).starts_with('#')) continue;
    if (comments) text.remove_prefix(std::min(text.find_first_not_of("# \t"), text.size()));
    if (layout.split(text, cells) && !cells.empty()) found.push_back({lines.number(), text, cells});
  }
  return found;
}

/// A quote opens only at the start of a cell, under any separator, so 5" is no quote.
bool occurs_outside_quotes(std::string_view line, char separator) {
  bool quoted = false;
  for (std::size_t i = 0; i < line.size(); ++i) {
    if (line[i] == '"' && (quoted || i == 0 || contains("\t;|, \"", line.substr(i - 1, 1)))) quoted = !quoted;
    if (!quoted && line[i] == separator) return true;
  }
  return false;
}

/// Under blanks, "Time (ms)" is one name. The last name may start with #, as in "time, #wrong", if the rows need it.
std::vector<std::string> names_in(const SplitLine& line, const TableLayout& layout, std::size_t width) {
  Cells cells = line.cells;
  if (Cells all; cells.size() + 1 == width && layout.split(line.text, all, Hash::none) && all.size() == width)
    cells = all;
  std::vector<std::string> names;
  for (const std::string_view cell : cells) {
    if (layout.separator == blanks && !names.empty() && cell.find_first_of("([") == 0) {
      names.back() += text_of(" {}", cell);
    } else {
      names.push_back(undoubled(cell));
    }
  }
  return names;
}

/// The first line that is as wide as most rows, and has no word wherever most rows have numbers.
std::size_t first_row(const SplitLines& lines, std::size_t& width) {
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
      const bool fits = i < line.cells.size() &&
                        (starts_as_number(line.cells[i]) || (!line.cells[i].empty() && is_missing(line.cells[i])));
      if (2 * numbers[i] >= rows && !fits) return false;
    }
    return std::ranges::any_of(line.cells, starts_as_number);
  };
  return std::ranges::find_if(lines, is_row) - lines.begin();
}

/// A layout under one separator, and how well that fits.
struct Candidate {
  TableLayout layout;
  std::tuple<bool, std::size_t, std::size_t, bool> merit;
};

void number_columns(TableLayout& layout, std::size_t width) {
  for (std::size_t i = layout.columns.size(); i < width; ++i) layout.columns.push_back(std::to_string(i));
}

/// Of the lines above the rows of numbers, the header is the one that fits them best.
Candidate fit_rows_of_numbers(const TextFile& file, TableLayout layout, const SplitLines& lines) {
  const bool by_blanks = layout.separator == blanks;
  std::size_t width = 0;
  const std::size_t row = first_row(lines, width);
  const auto choose_header = [&](const SplitLines& candidates, bool exact) {
    std::tuple<bool, std::ptrdiff_t> best{false, 0};
    for (const SplitLine& line : candidates) {
      if (row < lines.size() && line.number >= lines[row].number) break;
      std::vector<std::string> names = names_in(line, layout, width);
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
  choose_header(lines, by_blanks);
  if (layout.header_line == 0 && width > 0) choose_header(first_lines(file, layout, true), true);
  // A line of names that is narrower than the rows is still their header, and they are at fault.
  for (std::size_t i = row; layout.header_line == 0 && !by_blanks && i-- > 0;) {
    if (lines[i].cells.size() < 2 || std::ranges::any_of(lines[i].cells, starts_as_number)) continue;
    layout.columns = names_in(lines[i], layout, width);
    layout.header_line = lines[i].number;
  }
  // Only a title has this separator.
  if (width == 1 && layout.columns.size() > 1 && !by_blanks) return {};
  if (layout.header_line == 0) number_columns(layout, width);
  layout.first_line = layout.header_line > 0 || row == lines.size() ? layout.header_line + 1 : lines[row].number;
  const bool several = layout.columns.size() > 1;
  const std::size_t kind = several ? (by_blanks ? 2 : 3) : layout.columns.size();
  return {layout, {several && width > 0 && layout.header_line > 0, several && layout.header_line > 0, kind, true}};
}

/// Whether a line has only words, none of which comes again, and in some column the lines below have only numbers.
bool is_words_above_numbers(const SplitLines& lines, std::size_t place, std::size_t name_columns) {
  const Cells& words = lines[place].cells;
  if (place + 1 == lines.size() || std::ranges::any_of(words, starts_as_number)) return false;
  std::vector<bool> numbers(words.size(), true);
  for (std::size_t below = place + 1; below < lines.size(); ++below) {
    const Cells& cells = lines[below].cells;
    if (std::ranges::find_first_of(cells, words) != cells.end() && cells != words) return false;
    for (std::size_t i = 0; i < words.size() && cells != words; ++i)
      numbers[i] = numbers[i] && i < cells.size() && starts_as_number(cells[i]) &&
                   (i >= name_columns || is_digit(cells[i].back()));
  }
  const auto names_end = numbers.begin() + static_cast<std::ptrdiff_t>(std::min(name_columns, words.size()));
  return std::find(numbers.begin(), names_end, false) == names_end ||
         std::find(names_end, numbers.end(), true) != numbers.end();
}

/// Known names make a header, and so do words above numbers. Other words above the first row are a title.
Candidate fit_rows_of_names(TableLayout layout, const SplitLines& lines) {
  constexpr std::size_t most_above = 10;
  const NameTable& names = *layout.names;
  const auto top = lines.begin() + static_cast<std::ptrdiff_t>(std::min(lines.size(), most_above));
  auto header = std::find_if(lines.begin(), top, [&](const SplitLine& line) { return names.is_header(line.cells); });
  const bool known = header != top;
  auto row = known ? header + 1 : lines.begin();
  for (; !known && row != top && row + 1 != lines.end(); ++row) {
    const bool above_numbers = is_words_above_numbers(lines, row - lines.begin(), names.name_columns);
    const bool is_title =
        !names.is_row(row->cells) && !starts_as_number(row->cells.front()) &&
        (row->cells.size() != names.least_columns || std::ranges::none_of(row->cells, starts_as_number));
    if (!above_numbers && !is_title) break;
    header = above_numbers && row->cells.size() == (row + 1)->cells.size() ? row : top;
  }
  if (header != top) {
    layout.columns = names_in(*header, layout, 0);
    layout.header_line = header->number;
  }
  number_columns(layout, names.least_columns);
  layout.first_line = row == lines.begin() ? 1 : row[-1].number + 1;
  const auto rows =
      std::count_if(lines.begin(), lines.end(), [&](const SplitLine& line) { return names.is_row(line.cells); });
  // Names such as 1,8 are common, so without a header blanks win a tie.
  return {layout, {known, rows, known != (layout.separator == blanks), true}};
}

/// Whether the rows under a header have numbers that no name stands before. Any "name=value" in them is then a note.
bool has_columns_of_numbers(const TableLayout& layout, const SplitLines& lines) {
  const auto row = std::ranges::find_if(lines, [&](const SplitLine& line) { return line.number >= layout.first_line; });
  if (layout.header_line == 0 || row == lines.end() || row->cells.size() > layout.columns.size()) return false;
  int numbers = 0;
  for (std::size_t i = 0; i < row->cells.size(); ++i) {
    const std::string_view cell = row->cells[i];
    const bool is_value = i > 0 && (row->cells[i - 1].ends_with(':') || row->cells[i - 1].ends_with('='));
    numbers += starts_as_number(cell) && cell.find_first_of(":=]") == std::string_view::npos && !is_value ? 1 : 0;
  }
  return numbers >= 2;
}

bool has_hash_names(const TextFile& file, const TableLayout& layout, const SplitLines& lines) {
  std::size_t plain = 0;
  for (const SplitLine& line : lines) {
    if (line.number < layout.first_line) continue;
    if (std::ranges::any_of(line.cells,
                            [](std::string_view cell) { return cell.starts_with('#') && !is_missing(cell); }))
      return true;
    plain += starts_as_number(line.cells.front()) ? layout_lines : 1;  // among numbers it would be no name
  }
  std::size_t hashed = 0;
  Cells cells;
  for (Lines all(file.text); layout.header_line > 0 && all.next() && all.number() < layout.first_line + layout_lines;)
    hashed += all.number() >= layout.first_line && layout.split_hash_row(trim(all.text()), cells) ? 1 : 0;
  return hashed > plain;
}

}  // namespace

bool TableLayout::split_hash_row(std::string_view line, Cells& cells) const {
  if (line.size() < 2 || line[0] != '#' || is_blank(line[1]) || !split(line, cells, Hash::after_first_cell) ||
      cells.size() < 2)
    return false;
  if (names != nullptr && names->is_row(cells)) return true;
  return cells.size() == columns.size() && std::any_of(cells.begin() + 1, cells.end(), starts_as_number);
}

bool TableLayout::split(std::string_view line, Cells& cells, Hash comments) const {
  if (names != nullptr && (line.starts_with('%') || line.starts_with("//"))) line = {};
  if (!split_fields(line, {.separator = separator, .comments = comments, .brackets = names != nullptr}, cells))
    return false;
  for (std::size_t i = names != nullptr ? names->name_columns + 1 : 1; separator == blanks && i < cells.size(); ++i) {
    if (starts_as_number(cells[i]) || !starts_as_number(cells[i - 1]) || !is_unit(cells[i])) continue;
    cells[i - 1] = {cells[i - 1].data(), cells[i].data() + cells[i].size()};
    cells.erase(cells.begin() + static_cast<std::ptrdiff_t>(i));
  }
  return true;
}

TableLayout find_layout(const TextFile& file, Warnings& warnings, const NameTable* names) {
  if (is_json(file)) return json_layout(file);
  Candidate best;
  SplitLines best_lines;
  for (const char separator : {'\t', ';', '|', ',', blanks}) {
    const TableLayout layout{.separator = separator, .names = names};
    SplitLines lines = first_lines(file, layout);
    const auto has_separator = [&](const SplitLine& line) { return occurs_outside_quotes(line.text, separator); };
    if (separator != blanks && std::ranges::none_of(lines, has_separator)) continue;
    Candidate candidate =
        names != nullptr ? fit_rows_of_names(layout, lines) : fit_rows_of_numbers(file, layout, lines);
    if (candidate.merit <= best.merit) continue;
    best = std::move(candidate);
    best_lines = std::move(lines);
  }
  TableLayout& layout = best.layout;
  // The attributes that NetworkX writes after a link are not its columns.
  if (names == nullptr && !has_columns_of_numbers(layout, best_lines)) {
    if (const auto named = named_value_layout(file)) return *named;
  }
  if (layout.columns.empty()) refuse("{}: the file is empty", file.name);
  layout.marks = marks_of(file, layout);
  layout.has_hash_names = has_hash_names(file, layout, best_lines);
  const std::size_t table_line = layout.header_line > 0 ? layout.header_line : layout.first_line;
  for (const SplitLine& line : best_lines) {
    if (line.number >= table_line) break;
    if (line.text.starts_with("sep=")) continue;
    warnings.add("title-row", text_of("{}:{}: took {} as a title; the table starts on line {}", file.name, line.number,
                                      in_quotes(line.text), table_line));
    break;
  }
  return layout;
}

}  // namespace support
}  // namespace tailbound
