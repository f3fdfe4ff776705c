#include "support/text/table_reader.hpp"

#include <algorithm>
#include <array>

#include "support/base/strings.hpp"
#include "support/text/columns.hpp"
#include "support/text/fields.hpp"

namespace tailbound {
inline namespace support {
namespace {

bool is_missing(std::string_view cell) {
  constexpr auto spellings = std::to_array<std::string_view>({"", "-", "na", "n/a", "#n/a", "nan", "null", "none"});
  return std::ranges::find(spellings, lower(cell)) != spellings.end();
}

/// 1:02:03.5, 2-01:02:03 and 1m40s, as Slurm and `time` print.
std::optional<double> parse_clock(std::string_view cell) {
  const std::size_t mark = cell.find_first_of("-m");
  if (mark != std::string_view::npos && mark > 0 && cell.find_first_of("-m", mark + 1) == std::string_view::npos) {
    const bool days = cell[mark] == '-' && std::ranges::count(cell, ':') == 2;
    const auto large = parse_number(cell.substr(0, mark));
    const auto small = days ? parse_clock(cell.substr(mark + 1)) : parse_quantity(cell.substr(mark + 1), Unit::seconds);
    if (large && small && (days || (cell[mark] == 'm' && cell.ends_with('s'))))
      return *large * (days ? 86400 : 60) + *small;
  }
  double seconds = 0;
  const auto parts = split(cell, ':');
  for (const std::string_view part : parts) {
    const auto number = parse_number(part);
    if (!number || *number < 0 || parts.size() > 3) return std::nullopt;
    seconds = 60 * seconds + *number;
  }
  return seconds;
}

}  // namespace

TableReader::TableReader(const TextFile& file, Warnings& warnings)
    : file_(file),
      warnings_(warnings),
      layout_(find_layout(file, warnings)),
      lines_(file.text),
      scales_(layout_.columns.size()) {}

bool TableReader::split_row() {
  std::string_view text = lines_.text();
  if (layout_.separator != '{') {
    // A quoted cell may hold a few line ends.
    for (const std::size_t first = line(); !split_cells(lines_.text(), layout_.separator, cells_);) {
      if (line() > first + 20 || !lines_.extend()) file_.fault(first, "a quote is left open in {}", in_quotes(text));
    }
    if (cells_.size() > columns().size()) {
      file_.fault(line(), "{} has {} cells under {} columns{}", in_quotes(text), cells_.size(), columns().size(),
                  layout_.separator == ',' ? "; a comma inside a cell needs quotes" : "");
    }
    const bool rule = !cells_.empty() && cells_.back().starts_with("--") &&
                      text.find_first_not_of("-=|:+,; \t") == std::string_view::npos;
    // Files that were joined repeat their header.
    return !cells_.empty() && !rule && !(has_header() && std::ranges::equal(cells_, columns()));
  }
  if (trim(text).empty() || trim(text).starts_with('#')) return false;
  cells_.assign(columns().size(), {});
  const auto keep = [this](std::string_view key, std::string_view value) {
    const auto column = std::ranges::find(columns(), key);
    if (column != columns().end()) cells_[column - columns().begin()] = value;
  };
  if (!scan_json_object(text, keep)) file_.fault(line(), "{} is not a JSON object", in_quotes(text));
  return true;
}

bool TableReader::next() {
  while (lines_.next()) {
    if (line() < layout_.first_line || !split_row()) continue;
    cells_.resize(columns().size());
    return true;
  }
  return false;
}

std::string_view TableReader::label(std::size_t column) {
  std::string_view cell = cells_[column];
  const auto digits = static_cast<std::size_t>(std::ranges::find_if_not(cell, is_digit) - cell.begin());
  const bool zero_fraction = digits + 1 < cell.size() && digits + 4 != cell.size() &&
                             (cell[digits] == '.' || cell[digits] == ',') &&
                             cell.find_first_not_of('0', digits + 1) == std::string_view::npos;
  if (digits > 0 && (digits == cell.size() || zero_fraction)) {
    cell = cell.substr(0, digits);
    return cell.substr(std::min(cell.find_first_not_of('0'), digits - 1));
  }
  return label_ = layout_.separator == '{' ? json_unescaped(cell) : undoubled(cell);
}

std::string TableReader::plain_number(std::string_view cell, Unit unit) const {
  Marks marks = layout_.marks;
  if (marks == Marks::unknown && cell.find(',') != std::string_view::npos) {
    if (unit != Unit::count && layout_.separator != ',' && layout_.separator != ';') {
      file_.fault(line(), "the comma in {} could mark decimals or thousands; write the number without a thousands mark",
                  in_quotes(cell));
    }
    marks = unit != Unit::count && layout_.separator == ';' ? Marks::decimal_comma : Marks::decimal_point;
  }
  const char decimal = marks == Marks::decimal_comma ? ',' : '.';
  std::string plain;
  for (std::size_t i = 0; i < cell.size(); ++i) {
    const std::string_view rest = cell.substr(i + 1);
    const bool groups = i > 0 && is_digit(cell[i - 1]) &&
                        std::ranges::find_if_not(rest, is_digit) - rest.begin() == 3 && !(i == 1 && cell[0] == '0');
    if (cell[i] == decimal || !groups || std::string_view(",. '_").find(cell[i]) == std::string_view::npos) {
      plain += cell[i] == decimal ? '.' : cell[i];
    }
  }
  return plain;
}

double TableReader::scale_of(std::size_t column, Unit unit) const {
  const std::string name = lower(columns()[column]);
  const auto is_its_maximum = [&](const std::string& other) {
    return lower(other) == name.substr(0, name.size() - 3) + "max";
  };
  if (name.ends_with("min") && std::ranges::any_of(columns(), is_its_maximum)) return 1;
  const auto scale = scale_in_name(columns()[column], unit);
  if (!scale && (unit == Unit::seconds || unit == Unit::bytes) && (name.ends_with(')') || name.ends_with(']'))) {
    warnings_.add("unknown-unit",
                  text_of("{}: the column {} names no known unit, so its bare numbers are taken as {}", file_.name,
                          in_quotes(columns()[column]), unit == Unit::bytes ? "bytes" : "seconds"));
  }
  return scale.value_or(1);
}

std::optional<double> TableReader::quantity(std::size_t column, Unit unit) {
  const std::string_view cell = cells_[column];
  if (scales_[column] == 0) scales_[column] = scale_of(column, unit);
  auto value = layout_.marks == Marks::decimal_comma ? std::nullopt : parse_number(cell);
  if (value) {
    *value *= scales_[column];
  } else if (is_missing(cell)) {
    return std::nullopt;
  } else {
    const std::string plain = plain_number(cell, unit);
    value = parse_number(plain);
    value = value ? *value * scales_[column] : parse_quantity(plain, unit);
    if (!value && unit == Unit::seconds) value = parse_clock(plain);
  }
  if (!value || *value < 0 || *value > 1e30) {
    file_.fault(line(), "{} in the column {} is {}", in_quotes(cell), in_quotes(columns()[column]),
                !value       ? text_of("not {}", example_of(unit))
                : *value < 0 ? "negative"
                             : "too large");
  }
  return value;
}

double TableReader::required(std::size_t column, Unit unit) {
  const auto value = quantity(column, unit);
  if (!value) file_.fault(line(), "the column {} has no value", in_quotes(columns()[column]));
  return *value;
}

}  // namespace support
}  // namespace tailbound
