#include "host/commands/tables/presentation.hpp"

#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/runtime/runtime.hpp"

namespace tailbound::commands {
namespace {

bool has_value(const Table& table, const std::string& column) {
  for (std::size_t row = 0; has_column(table, column) && row < table.size(); ++row) {
    if (!std::holds_alternative<std::monostate>(table.at(row, column))) return true;
  }
  return false;
}

/// The parameter whose value a column shows, or an empty string. An entry with the very name counts before a prefix.
std::string parameter_shown_by(const Command& command, const std::string& column) {
  auto info = std::ranges::find(command.columns, column, &ColumnInfo::name);
  if (info == command.columns.end())
    info = std::ranges::find_if(command.columns, [&](const ColumnInfo& one) { return describes(one, column); });
  return info == command.columns.end() ? "" : info->parameter;
}

/// The columns of each input that was varied, in the user's order.
std::vector<std::vector<std::string>> varied_columns(const Command& command, const Inputs& inputs, const Table& rows) {
  std::vector<std::vector<std::string>> varied;
  for (const std::string& parameter : inputs.varied()) {
    std::vector<std::string>& columns = varied.emplace_back();
    for (const std::string& column : rows.columns()) {
      if (parameter_shown_by(command, column) == parameter) columns.push_back(inputs.plotted_for(column));
    }
  }
  return varied;
}

Plot choose_plot(const Command& command, const Inputs& inputs, const Inputs& shared, const Report& report) {
  const Table& rows = report.drawn();
  const auto picture = std::ranges::find_if(command.pictures, [&](const Picture& one) {
    const bool suits =
        one.swept.empty() || (report.plot.series.empty() && std::ranges::count(inputs.varied(), one.swept) > 0);
    return suits && has_value(rows, one.when);
  });
  Plot plot = (picture == command.pictures.end() ? command.pictures.back() : *picture).plot;
  if (picture != command.pictures.end() && !picture->swept.empty() && !shared.given("x")) plot.x = {picture->swept};
  plot.names_all_series = report.plot.names_all_series;
  plot.series.insert(plot.series.begin(), report.plot.series.begin(), report.plot.series.end());
  const auto varied = varied_columns(command, inputs, rows);
  // Any input may be the axis, unless the picture has its own. Along an axis that the user chose, the first one runs.
  const std::size_t along_axis = !plot.x.empty() ? 0 : shared.given("x") ? 1 : varied.size();
  for (std::size_t i = 0; i < varied.size(); ++i) {
    std::vector<std::string>& role = i < along_axis ? plot.x : plot.series;
    role.insert(role.end(), varied[i].begin(), varied[i].end());
  }
  if (plot.x.size() == 1) std::erase(plot.series, plot.x.front());
  plot.title = shared.find<std::string>("title").value_or(plot.title);
  if (shared.given("x") || shared.given("y")) {
    plot.stacked = false;
  } else {
    plot.heat_map = report.plot.heat_map;
    plot.network = report.plot.network;
  }
  plot.x_is_fixed = shared.given("x");
  if (plot.x_is_fixed) plot.x.insert(plot.x.begin(), shared.text("x"));
  if (!shared.given("y")) return plot;
  const std::vector<std::string> columns = shared.all<std::string>("y");
  const bool as_points = plot.lines.empty();
  plot.lines = as_points ? std::vector<std::string>() : columns;
  plot.points = as_points ? columns : std::vector<std::string>();
  plot.y_label = join(columns, ", ");
  plot.bracket = false;
  return plot;
}

/// The names, with each that ends in * replaced by the table's columns that start that way.
std::vector<std::string> expanded(const std::vector<std::string>& names, const Table& table) {
  std::vector<std::string> columns;
  for (const std::string& name : names) {
    const std::size_t before = columns.size();
    std::ranges::copy_if(table.columns(), std::back_inserter(columns),
                         [&](const std::string& column) { return describes({.name = name}, column); });
    if (columns.size() == before) columns.push_back(name);
  }
  return columns;
}

/// A column that these rows lack is left empty, so that a long run is not lost to it.
Table picked(const Table& table, const std::vector<std::string>& columns) {
  Table result;
  for (std::size_t row = 0; row < table.size(); ++row) {
    Row fields;
    for (const std::string& column : columns)
      fields.push_back({column, has_column(table, column) ? table.at(row, column) : Cell()});
    result.add(fields);
  }
  return result;
}

std::vector<const char*> parameters_that_name_columns(const Command& command) {
  return command.pictures.empty() ? std::vector{"columns"} : std::vector{"columns", "x", "y"};
}

}  // namespace

void check_column_names(const Command& command, const Inputs& shared) {
  for (const char* parameter : parameters_that_name_columns(command)) {
    for (const std::string& column : shared.all<std::string>(parameter)) {
      const auto matches = [&](const ColumnInfo& info) {
        return describes(info, column) || describes({.name = column}, info.name);
      };
      if (std::ranges::any_of(command.columns, matches)) continue;
      std::vector<std::string> known(command.columns.size());
      std::ranges::transform(command.columns, known.begin(), &ColumnInfo::name);
      refuse("{}: {} has no column {}; it has {}", mention(parameter), command.name, in_quotes(column),
             join(known, ", "));
    }
  }
}

std::vector<std::string> shown_columns(const Command& command, const Inputs& shared) {
  std::vector<std::string> columns;
  if (!shared.given("columns")) return columns;
  for (const char* parameter : parameters_that_name_columns(command))
    std::ranges::copy(shared.all<std::string>(parameter), std::back_inserter(columns));
  return columns;
}

void present(const Command& command, const Inputs& inputs, const Inputs& shared, Report& report) {
  if (!command.pictures.empty()) report.plot = choose_plot(command, inputs, shared, report);
  for (const std::string parameter : parameters_that_name_columns(command)) {
    const bool picks = parameter == "columns";
    const auto names = shared.all<std::string>(parameter);
    for (const std::string& column : picks ? expanded(names, report.table) : names) {
      if (has_column(picks ? report.table : report.drawn(), column)) continue;
      inputs.context().runtime().warnings().add(
          "absent-column", text_of("{}: these rows have no value of {}", mention(parameter), in_quotes(column)));
    }
  }
  if (shared.given("columns")) {
    Table chosen = picked(report.table, expanded(shared.all<std::string>("columns"), report.table));
    if (report.detail.size() == 0) report.detail = std::move(report.table);
    report.table = std::move(chosen);
  }
  for (const ColumnInfo& column : command.columns) {
    if (column.boolean) report.table.mark_boolean(column.name);
  }
}

}  // namespace tailbound::commands
