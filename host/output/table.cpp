#include "tailbound/table.hpp"

#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "host/output/cells.hpp"
#include "support/base/format.hpp"

namespace tailbound {

std::string cell_text(const Cell& cell) {
  if (const auto* integer = std::get_if<Integer>(&cell)) return integer->str();
  if (const auto* number = std::get_if<double>(&cell)) return number_text(*number);
  if (const auto* text = std::get_if<std::string>(&cell)) return *text;
  return "";
}

std::optional<double> cell_number(const Cell& cell) {
  if (const auto* integer = std::get_if<Integer>(&cell)) return integer->to_double();
  if (const auto* number = std::get_if<double>(&cell)) return *number;
  return std::nullopt;
}

void Table::add(const Row& row) {
  rows_.emplace_back(columns_.size());
  // A new column goes just after the one that it follows in this row.
  std::ptrdiff_t next = 0;
  for (const auto& [column, value] : row) {
    const bool in_order = next < std::ssize(columns_) && columns_[next] == column;
    std::ptrdiff_t place = in_order ? next : std::ranges::find(columns_, column) - columns_.begin();
    if (place == std::ssize(columns_)) {
      place = next;
      columns_.insert(columns_.begin() + place, column);
      for (auto& cells : rows_) cells.emplace(cells.begin() + place);
    }
    const auto* number = std::get_if<double>(&value);
    if (number == nullptr || !std::isnan(*number)) rows_.back()[place] = value;
    next = std::max(next, place + 1);
  }
}

void Table::append(const Table& other) {
  const std::size_t count = other.size();
  for (std::size_t i = 0; i < count; ++i) add(other.row(i));
  for (const std::string& column : other.boolean_columns_) mark_boolean(column);
}

Row Table::row(std::size_t row) const {
  Row fields;
  for (std::size_t i = 0; i < columns_.size(); ++i) fields.push_back({columns_[i], cells(row)[i]});
  return fields;
}

const Cell& Table::at(std::size_t row, std::string_view column) const {
  const auto found = std::ranges::find(columns_, column);
  if (found == columns_.end()) throw std::out_of_range(text_of("the table has no column '{}'", column));
  return cells(row)[found - columns_.begin()];
}

double Table::number(std::size_t row, std::string_view column) const {
  if (const auto number = cell_number(at(row, column))) return *number;
  throw std::out_of_range(text_of("row {} has no number in the column '{}'", row, column));
}

Table Table::select(const std::vector<std::string>& columns, const std::function<bool(std::size_t)>& keep) const {
  Table selected;
  selected.boolean_columns_ = boolean_columns_;
  for (std::size_t i = 0; i < size(); ++i) {
    if (!keep(i)) continue;
    Row fields;
    for (const std::string& column : columns) fields.push_back({column, at(i, column)});
    selected.add(fields);
  }
  return selected;
}

void Table::mark_boolean(const std::string& column) {
  if (!is_boolean(column)) boolean_columns_.push_back(column);
}

bool Table::is_boolean(std::string_view column) const {
  return std::ranges::find(boolean_columns_, column) != boolean_columns_.end();
}

std::string Table::text(std::size_t row, std::string_view column) const { return cell_text(at(row, column)); }

}  // namespace tailbound
