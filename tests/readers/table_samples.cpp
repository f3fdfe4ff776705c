#include <algorithm>

#include "graphs/formats/formats.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "tailbound/logs.hpp"
#include "tailbound/network.hpp"
#include "tailbound/noise.hpp"
#include "tailbound/pipeline.hpp"
#include "tailbound/speedup.hpp"
#include "tailbound/traffic.hpp"
#include "tests/readers/readers.hpp"

namespace tailbound::readers {
namespace {

using Rows = std::vector<std::vector<std::string>>;

std::string in_any_case(std::string name, int style) {
  for (std::size_t i = 0; i < name.size(); ++i) {
    if (name[i] >= 'a' && name[i] <= 'z' && (style == 1 || (style == 2 && i == 0)))
      name[i] = static_cast<char>(name[i] - 'a' + 'A');
  }
  return name;
}

/// The first row is the header.
std::string as_delimited(Rows rows, Dice& dice) {
  const std::string separator = dice.pick({",", ", ", ";", "\t", " | ", " ", "   "});
  const bool quoted = dice.between(0, 2) == 0;
  const bool decimal_commas = (quoted || separator[0] != ',') && dice.flip();
  const int letter_case = dice.between(0, 2);
  for (std::string& name : rows.front()) name = in_any_case(name, letter_case);
  std::string text = dice.pick({"", "", "# measured on Monday\n", "Results of the second run\n\n"});
  for (std::vector<std::string>& cells : rows) {
    for (std::string& cell : cells) {
      if (decimal_commas) std::ranges::replace(cell, '.', ',');
      if (quoted || cell.find_first_of(" ;") != std::string::npos) cell = text_of("\"{}\"", cell);
    }
    text += join(cells, separator) + dice.pick({"\n", "\n", "\n", "\n", "\n# a remark\n"});
  }
  return text;
}

std::string as_records(const Rows& rows, Dice& dice, bool json) {
  const bool is_list = dice.flip();
  const char* between = json ? dice.pick({", ", ",\n  "}) : dice.pick({", ", " | ", " "});
  const char* mark = json ? ": " : dice.pick({": ", "="});
  const char* prefix = dice.pick({"", "[2026-01-05 12:00:07,123] ", "I0105 12:00:07.1 train.py:88] "});
  std::vector<std::string> records;
  for (std::size_t row = 1; row < rows.size(); ++row) {
    std::vector<std::string> pairs;
    for (std::size_t i = 0; i < rows[0].size(); ++i) {
      const std::string& cell = rows[row][i];
      const bool is_number =
          cell.find_first_not_of("0123456789.") == std::string::npos && (cell.size() == 1 || !cell.starts_with("00"));
      pairs.push_back(json ? text_of(R"("{}"{}{})", rows[0][i], mark, is_number ? cell : '"' + cell + '"')
                           : rows[0][i] + mark + cell);
    }
    records.push_back(json ? text_of(R"({{{}, "loss": NaN, "more": {{"x": [1, "}}"]}}}})", join(pairs, between))
                           : prefix + join(pairs, between));
  }
  if (!json) return "Loading the model\n" + join(records, "\n") + "\nDone\n";
  return is_list ? "[\n" + join(records, ",\n") + "\n]\n" : join(records, "\n") + "\n";
}

/// In any of the ways that people keep a table, and perhaps with a column of notes.
std::string as_any_table(Rows rows, Dice& dice, bool allow_pairs = true) {
  const int kind = dice.between(0, 5);
  if (kind == 0 && allow_pairs) return as_records(rows, dice, false);
  if (dice.flip()) {
    for (auto& cells : rows) cells.emplace_back(&cells == rows.data() ? "note" : dice.pick({"ok", "rerun; a, b down"}));
  }
  return kind == 1 ? as_records(rows, dice, true) : as_delimited(rows, dice);
}

/// From 1.25 to 999.75, and never with the three decimals that could be thousands.
double some_amount(Dice& dice) { return dice.between(1, 999) + (dice.flip() ? 0.25 : 0.75); }

Sample write_step_log(Dice& dice) {
  const bool wide = dice.between(0, 3) == 0;
  const int ranks = dice.between(2, 4);
  Rows rows{wide ? std::vector<std::string>{"step"}
                 : std::vector<std::string>{"step", "rank", "host", dice.pick({"time_ms", "duration(ms)", "ms"})}};
  for (int rank = 0; wide && rank < ranks; ++rank) rows[0].push_back(text_of("rank{}_ms", rank));
  std::string meaning;
  for (int step = 0, steps = dice.between(3, 5); step < steps; ++step) {
    if (wide) rows.push_back({std::to_string(step)});
    for (int rank = 0; rank < ranks; ++rank) {
      const double time_ms = some_amount(dice);
      const std::string host = wide ? "" : std::string(rank, '0') + "07";
      if (!wide) rows.push_back({std::to_string(step), std::to_string(rank), '0' + host});
      rows.back().push_back(number_text(time_ms));
      meaning += text_of("{}@{}:{:.9g} ", rank, wide ? "" : '0' + host, time_ms / 1e3);
    }
  }
  return {wide ? as_delimited(rows, dice) : as_any_table(rows, dice), meaning};
}

std::string read_log_back(const InputFile& file) {
  Context context;
  const StepLog log = read_step_log({.files = {file}}, context);
  std::string meaning;
  for (std::size_t i = 0; i < log.times_s.size(); ++i) {
    const std::size_t rank = i % log.ranks.size();
    meaning += text_of("{}@{}:{:.9g} ", log.ranks[rank], log.hosts.empty() ? "" : log.hosts[rank], log.times_s[i]);
  }
  return meaning;
}

Sample write_runs(Dice& dice) {
  Rows rows{{dice.pick({"ranks", "nodes", "GPUs"}), dice.pick({"time_s", "seconds", "elapsed"})}};
  std::string meaning = "|";
  for (int run = dice.between(2, 6); run > 0; --run) {
    rows.push_back({std::to_string(1 << run), number_text(some_amount(dice))});
    meaning += join(rows.back(), ":") + ' ';
  }
  return {as_any_table(rows, dice), meaning};
}

Sample write_extra_p(Dice& dice) {
  const bool json = dice.flip();
  const int points = dice.between(2, 4);
  Sample sample{json ? "" : text_of("PARAMETER n{}p\nPOINTS", dice.pick({" ", "\nPARAMETER "}))};
  for (int point = 1; !json && point <= points; ++point)
    sample.text += text_of(" ( 500 {} ){}", 1 << point, point < points ? dice.pick({"", "\nPOINTS"}) : "\n");
  for (const char* region : {"main", "main->solve"}) {
    sample.meaning += text_of("region={}|", region);
    for (const std::string metric : {"visits", "time"}) {
      if (!json) sample.text += text_of("REGION {}\nMETRIC {}\n", region, metric);
      for (int point = 1; point <= points; ++point) {
        const double first = some_amount(dice);
        const double second = some_amount(dice);
        sample.text +=
            json ? text_of(R"({{"params": {{"n": 500, "p": {}}}, "callpath": "{}", "metric": "{}", "value": [{}, {}]}})"
                           "\n",
                           1 << point, region, metric, first, second)
                 : text_of("DATA {} {}\n", first, second);
        if (metric == "time") sample.meaning += text_of("{0}:{1} {0}:{2} ", 1 << point, first, second);
      }
    }
  }
  return sample;
}

std::string read_runs_back(const InputFile& file) {
  Context context;
  std::string meaning;
  for (const ScalingRuns& series : read_runs(file, context)) {
    for (const auto& [column, value] : series.group) meaning += text_of("{}={}", column, value);
    meaning += '|';
    for (const ScalingRun& run : series.runs) meaning += text_of("{}:{} ", number_text(run.ranks), run.value);
  }
  return meaning;
}

Sample write_flows(Dice& dice) {
  const std::vector<std::pair<const char*, double>> units{
      {"MBytes", 1e6}, {"size_kbytes", 1e3}, {"size(GiB)", 0x1p30}, {"bits", 0.125}, {"gigabytes", 1e9}};
  const auto& [heading, scale] = units[dice.between(0, 4)];
  Rows rows{{dice.pick({"source", "src"}), dice.pick({"destination", "dst"}), heading}};
  std::string meaning;
  for (int flow = dice.between(2, 6); flow > 0; --flow) {
    const int source = dice.between(0, 3);
    const int destination = dice.between(4, 7);
    const double size = some_amount(dice);
    rows.push_back({std::to_string(source), std::to_string(destination), number_text(size)});
    meaning += text_of("{}>{}:{:.9g} ", source, destination, size * scale);
  }
  return {as_any_table(rows, dice), meaning};
}

std::string read_flows_back(const InputFile& file) {
  Context context;
  std::string meaning;
  for (const Transfer& flow : read_transfers(file, Network::from_spec("ring:8"), context).transfers)
    meaning += text_of("{}>{}:{:.9g} ", flow.source, flow.destination, flow.bytes);
  return meaning;
}

Sample write_detours(Dice& dice) {
  const bool named_unit = dice.flip();
  Rows rows{{named_unit ? "start_us" : "start", named_unit ? "duration_us" : "duration"}};
  std::string meaning;
  for (int detour = 1, count = dice.between(2, 6); detour <= count; ++detour) {
    const double duration = some_amount(dice);
    const double scale = named_unit ? 1e-6 : 1e-9;
    rows.push_back({std::to_string(2000 * detour), number_text(duration)});
    meaning += text_of("{:.9g}+{:.9g} ", 2000 * detour * scale, duration * scale);
  }
  return {as_delimited(rows, dice), meaning};
}

std::string read_detours_back(const InputFile& file) {
  Context context;
  const Detours detours = read_detours(file, context);
  std::string meaning;
  for (std::size_t i = 0; i < detours.starts_s.size(); ++i)
    meaning += text_of("{:.9g}+{:.9g} ", detours.starts_s[i], detours.durations_s[i]);
  return meaning;
}

Sample write_operations(Dice& dice) {
  const bool in_ms = dice.flip();
  const bool short_kinds = dice.flip();
  const int first = dice.between(0, 1);
  const int stages = dice.between(1, 3);
  Rows rows{{dice.pick({"step", "iteration"}), "dp_rank", dice.pick({"mb_id", "micro_batch"}),
             dice.pick({"stage", "pp_rank"}), dice.pick({"optype", "kind"}), in_ms ? "duration_ms" : "duration"}};
  std::string meaning;
  for (int i = 0, count = 8 * stages * dice.between(1, 2); i < count; ++i) {
    const double duration = some_amount(dice);
    const int batch = i / 2 / stages;
    const std::string kind = std::string(i % 2 == 0 ? "forward" : "backward") + (short_kinds ? "" : "-compute");
    rows.push_back({std::to_string(7 + batch / 4), std::to_string(batch / 2 % 2), std::to_string(first + batch % 2),
                    std::to_string(first + i / 2 % stages), kind, number_text(duration)});
    meaning += text_of("{:.9g} ", duration * (in_ms ? 1e-3 : 1));
    // Within a step, the rows may come in any order.
    std::swap(rows.back(), rows[rows.size() - 1 - dice.between(0, i % (8 * stages))]);
  }
  return {as_any_table(rows, dice), meaning};
}

std::string read_operations_back(const InputFile& file) {
  Context context;
  const OperationLog log = read_operations(file, context);
  std::string meaning;
  for (const OperationLog::Step& step : log.steps) {
    for (const double duration_s : step.durations_s) meaning += text_of("{:.9g} ", duration_s);
  }
  return evaluate(log, context).result.steps == log.steps.size() ? meaning : "";
}

Sample write_edges(Dice& dice) {
  const bool weighted = dice.flip();
  const std::string stem = dice.pick({"", "00", "n"});
  Rows rows{{dice.pick({"source", "from"}), dice.pick({"target", "to"})}};
  if (weighted) rows[0].emplace_back("capacity");
  std::string meaning;
  for (int node = 1, count = dice.between(3, 8); node <= count; ++node) {
    const double capacity = weighted ? some_amount(dice) : 1;
    rows.push_back({stem + std::to_string(dice.between(0, node - 1)), stem + std::to_string(node)});
    meaning += text_of("{}:{} ", join(rows.back(), "-"), capacity);
    if (weighted) rows.back().push_back(number_text(capacity));
  }
  return {as_any_table(rows, dice, false), meaning};
}

std::string read_edges_back(const InputFile& file) {
  Warnings warnings;
  const graphs::Graph graph = graphs::read_graph(decode_text(file.path, *file.contents), warnings);
  std::string meaning;
  for (const graphs::Link& link : graph.links)
    meaning += text_of("{}-{}:{} ", graph.name(link.a), graph.name(link.b), link.capacity);
  return meaning;
}

}  // namespace

std::vector<Reader> table_readers() {
  return {{"step_log", write_step_log, read_log_back},
          {"runs", write_runs, read_runs_back},
          {"extra_p", write_extra_p, read_runs_back},
          {"flows", write_flows, read_flows_back},
          {"detours", write_detours, read_detours_back},
          {"edge_table", write_edges, read_edges_back},
          {"operations", write_operations, read_operations_back}};
}

}  // namespace tailbound::readers
