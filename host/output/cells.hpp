#pragma once

#include <algorithm>
#include <iterator>
#include <optional>
#include <string>

#include "tailbound/table.hpp"

namespace tailbound {

/// A cell as plain text, before any format's quoting.
[[nodiscard]] std::string cell_text(const Cell& cell);

/// Nothing for text or an empty cell.
[[nodiscard]] std::optional<double> cell_number(const Cell& cell);

[[nodiscard]] inline bool has_column(const Table& table, const std::string& column) {
  return std::ranges::find(table.columns(), column) != table.columns().end();
}

[[nodiscard]] inline Row operator+(Row first, Row second) {
  first.insert(first.end(), std::move_iterator(second.begin()), std::move_iterator(second.end()));
  return first;
}

}  // namespace tailbound
