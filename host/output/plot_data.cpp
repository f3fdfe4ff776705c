#include "host/output/plot_data.hpp"

#include <cmath>
#include <map>
#include <set>

#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"
#include "support/text/cells.hpp"

namespace tailbound::output {
namespace {

using Texts = std::vector<std::string>;

Texts present(const Table& table, Texts columns) {
  std::erase_if(columns, [&](const std::string& column) {
    return std::ranges::find(table.columns(), column) == table.columns().end();
  });
  return columns;
}

Texts texts_of(const Table& table, const std::string& column) {
  Texts texts(table.size());
  for (std::size_t row = 0; row < texts.size(); ++row) texts[row] = table.text(row, column);
  return texts;
}

/// Whether rows that agree in `first` always agree in `second`.
bool determines(const Texts& first, const Texts& second) {
  std::map<std::string_view, std::string_view> seen;
  for (std::size_t row = 0; row < first.size(); ++row) {
    if (seen.emplace(first[row], second[row]).first->second != second[row]) return false;
  }
  return true;
}

/// "torus 3D" for torus:8x8x8.
std::string family_of(const std::string& spec) {
  const std::size_t colon = spec.find(':');
  const auto sides = colon == std::string::npos || spec.find('=') != std::string::npos
                         ? 0
                         : std::ranges::count(spec.substr(colon), 'x');
  return spec.substr(0, colon) + (sides > 0 ? text_of(" {}D", sides + 1) : "");
}

/// Each row's label, from those columns that tell rows apart which the ones before them do not. Of the candidates for
/// x, one that follows from the chosen x says nothing either.
Texts series_labels(const Table& table, const Plot& plot, const Texts& xs) {
  Texts columns = present(table, plot.series);
  const std::size_t named = columns.size();
  for (const std::string& column : present(table, plot.x)) columns.push_back(column);
  Texts labels(table.size());
  for (const std::string& column : columns) {
    Texts texts = texts_of(table, column);
    const bool numeric = std::ranges::any_of(texts, [](const std::string& text) {
      return !text.empty() && text.find_first_not_of("0123456789.e+-") == std::string::npos;
    });
    if (!xs.empty() && determines(texts, xs)) std::ranges::transform(texts, texts.begin(), family_of);
    Texts known = labels;
    for (std::size_t row = 0; &column >= columns.data() + named && row < xs.size(); ++row) known[row] += '\n' + xs[row];
    if (determines(known, texts)) continue;
    for (std::size_t row = 0; row < texts.size(); ++row) {
      if (!texts[row].empty())
        labels[row] += text_of("{}{}{}", labels[row].empty() ? "" : ", ", numeric ? column + '=' : "", texts[row]);
    }
  }
  return labels;
}

std::string x_column_of(const Table& table, const Plot& plot) {
  for (const std::string& column : present(table, plot.x)) {
    std::set<double> values;
    for (std::size_t row = 0; row < table.size(); ++row) {
      if (const auto value = cell_number(table.at(row, column))) values.insert(*value);
    }
    if (values.size() > 1) return column;
  }
  return "";
}

}  // namespace

PlotData arrange_curves(const Table& table, const Plot& plot) {
  PlotData data{x_column_of(table, plot), {}};
  const bool bars = data.x_column.empty();
  const Texts labels = series_labels(table, plot, bars ? Texts() : texts_of(table, data.x_column));
  Texts columns = present(table, plot.lines);
  const std::size_t lines = columns.size();
  for (const std::string& column : present(table, plot.points)) columns.push_back(column);

  NameIndex groups;
  std::map<std::pair<std::size_t, std::size_t>, std::map<double, std::vector<double>>> values;
  std::set<std::size_t> drawn_columns;
  for (std::size_t row = 0; row < table.size(); ++row) {
    const auto x = bars ? 0 : cell_number(table.at(row, data.x_column));
    for (std::size_t column = 0; column < columns.size(); ++column) {
      const auto y = cell_number(table.at(row, columns[column]));
      if (!x || !y || !std::isfinite(*y)) continue;
      values[{groups.add(labels[row]), column}][*x].push_back(*y);
      drawn_columns.insert(column);
    }
  }
  for (const auto& [key, by_x] : values) {
    const auto [group, column] = key;
    Series curve{groups.names()[group], {}, column<lines, groups.names().size()> 1 ? group : column, column};
    if (curve.label.empty() || drawn_columns.size() > 1)
      curve.label += (curve.label.empty() ? "" : ": ") + columns[column];
    for (const auto& [x, ys] : by_x) curve.points.emplace_back(x, mean_of(ys));
    data.curves.push_back(std::move(curve));
  }
  return data;
}

}  // namespace tailbound::output
