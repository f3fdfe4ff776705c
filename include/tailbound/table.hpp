#pragma once

#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "tailbound/integer.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// One value of a result. `std::monostate` is a value that does not exist; a double is never NaN.
using Cell = std::variant<std::monostate, Integer, double, std::string>;

struct Field {
  std::string column;
  Cell value;
};

using Row = std::vector<Field>;

/// The rows of a result. Its columns are all those that any row names, and the other rows are empty there.
class Table {
 public:
  void add(const Row& row);
  void append(const Table& other);

  [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }
  [[nodiscard]] std::size_t size() const { return rows_.size(); }
  /// The cells of a row, in the order of `columns()`.
  [[nodiscard]] const std::vector<Cell>& cells(std::size_t row) const { return rows_.at(row); }
  [[nodiscard]] Row row(std::size_t row) const;

  /// These three throw `std::out_of_range` for a row or column that the table lacks, and `number` for a cell that holds
  /// no number. `text` spells a number as the CSV does.
  [[nodiscard]] const Cell& at(std::size_t row, std::string_view column) const;
  [[nodiscard]] double number(std::size_t row, std::string_view column) const;
  [[nodiscard]] std::string text(std::size_t row, std::string_view column) const;

  /// Just these columns, of the rows for which `keep(row)` holds.
  [[nodiscard]] Table select(const std::vector<std::string>& columns,
                             const std::function<bool(std::size_t)>& keep) const;

  /// Says that a column's cells are the texts "true" and "false", which JSON then writes as booleans.
  void mark_boolean(const std::string& column);
  [[nodiscard]] bool is_boolean(std::string_view column) const;

 private:
  std::vector<std::string> columns_;
  std::vector<std::vector<Cell>> rows_;
  std::vector<std::string> boolean_columns_;
};

enum class Format { table, csv, json };

/// The table as the command line prints it.
[[nodiscard]] std::string render(const Table& table, Format format);

/// `Format::table` for a screen of that many characters. A table that is wider is turned on its side.
[[nodiscard]] std::string render_to_fit(const Table& table, std::size_t width);

}  // namespace tailbound
#pragma GCC visibility pop
