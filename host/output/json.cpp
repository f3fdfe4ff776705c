#include "host/output/json.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "host/output/cells.hpp"
#include "kernels/backends/cpu/cpu_backend.hpp"

namespace tailbound::output {
namespace {

using Json = nlohmann::ordered_json;

/// A file's name need not be valid UTF-8.
std::string dumped(const Json& json, int indent = -1) {
  return json.dump(indent, ' ', false, Json::error_handler_t::replace);
}

std::string json_cell(const Cell& cell, bool boolean) {
  if (std::holds_alternative<std::monostate>(cell)) return "null";
  if (boolean && (cell_text(cell) == "true" || cell_text(cell) == "false")) return cell_text(cell);
  const auto number = cell_number(cell);
  return number && std::isfinite(*number) ? cell_text(cell) : dumped(cell_text(cell));
}

}  // namespace

std::string json_rows(const Table& table) {
  std::vector<std::string> keys;
  for (const std::string& column : table.columns()) keys.push_back((keys.empty() ? "" : ", ") + dumped(column) + ": ");
  std::string text = "[";
  for (std::size_t row = 0; row < table.size(); ++row) {
    text += row == 0 ? "\n  {" : ",\n  {";
    for (std::size_t i = 0; i < keys.size(); ++i)
      text += keys[i] + json_cell(table.cells(row)[i], table.is_boolean(table.columns()[i]));
    text += '}';
  }
  return text + "\n]\n";
}

std::string run_record(const Report& report, const std::vector<std::string>& arguments, const RunOptions& options,
                       double wall_s) {
  const Work& work = report.work;
  const bool ran = !work.backend.empty();
  const Json record{{"version", version()},
                    {"arguments", arguments},
                    {"seed", options.seed},
                    {"backend", ran ? work.backend : "none"},
                    {"hardware", ran ? work.hardware : kernels::processor_name()},
                    {"threads", ran ? work.threads : 1},
                    {"processes", options.cluster ? options.cluster->size() : 1},
                    {"wall_s", wall_s},
                    {"kernel_s", work.kernel_s},
                    {"work", work.amount},
                    {"work_unit", ran ? Json(work.unit) : Json()},
                    {"work_per_s", work.kernel_s > 0 && work.amount > 0 ? Json(work.amount / work.kernel_s) : Json()},
                    {"warnings", report.warnings}};
  return dumped(record, 2) + "\n";
}

}  // namespace tailbound::output
