#pragma once

// The one reader of users' tables: delimited text as people save it, or JSON Lines. See docs/formats.md.

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/base/warnings.hpp"
#include "support/text/text_file.hpp"
#include "support/text/units.hpp"

namespace tailbound {
inline namespace support {

/// How a file writes "one thousand and a half".
enum class Marks { unknown, decimal_point, decimal_comma };

struct TableLayout {
  char separator = ',';  ///< '{' for JSON Lines
  std::vector<std::string> columns;
  std::size_t header_line = 0;  ///< 0 if there is none; the columns are then named by their numbers
  std::size_t first_line = 1;   ///< of the rows
  Marks marks = Marks::unknown;
};

[[nodiscard]] TableLayout find_layout(const TextFile& file, Warnings& warnings);

/// `split_fields`, but under blanks a unit stays with its number, as in "100 ms".
bool split_cells(std::string_view line, char separator, std::vector<std::string_view>& cells);

/// Calls `visit(key, value)` for each member of the JSON object that is all of `line`. Strings come without their
/// quotes and with their escapes. False if it is no such object.
bool scan_json_object(std::string_view line, const std::function<void(std::string_view, std::string_view)>& visit);

[[nodiscard]] std::string json_unescaped(std::string_view text);

class TableReader {
 public:
  TableReader(const TextFile& file, Warnings& warnings);

  [[nodiscard]] const TextFile& file() const { return file_; }
  [[nodiscard]] const std::vector<std::string>& columns() const { return layout_.columns; }
  [[nodiscard]] bool has_header() const { return layout_.header_line > 0; }

  /// Moves to the next row; false at the end.
  bool next();
  [[nodiscard]] std::size_t line() const { return lines_.number(); }

  /// A cell as a name: without quoting, and a whole number spelled plainly ("7" for "07" and "7.0"). It lasts until the
  /// next call.
  [[nodiscard]] std::string_view label(std::size_t column);
  /// In SI units, by the unit in the cell or else in the column's name. Nothing for an empty cell or "NA". Refuses
  /// anything else that is not such a quantity, or is negative.
  [[nodiscard]] std::optional<double> quantity(std::size_t column, Unit unit);
  /// The same, but refuses an empty cell too.
  [[nodiscard]] double required(std::size_t column, Unit unit);

 private:
  bool split_row();
  [[nodiscard]] double scale_of(std::size_t column, Unit unit) const;
  [[nodiscard]] std::string plain_number(std::string_view cell, Unit unit) const;

  const TextFile& file_;
  Warnings& warnings_;
  TableLayout layout_;
  Lines lines_;
  std::vector<std::string_view> cells_;
  std::vector<double> scales_;  // by column; 0 until it is first needed
  std::string label_;
};

}  // namespace support
}  // namespace tailbound
