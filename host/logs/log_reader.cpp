// Reads long and wide step logs.

#include <algorithm>
#include <set>
#include <span>

#include "host/logs/samples.hpp"
#include "host/logs/step_log.hpp"
#include "kernels/engine.hpp"
#include "support/base/strings.hpp"
#include "support/text/columns.hpp"

namespace tailbound::logs {
namespace {

using Column = std::optional<std::size_t>;

/// A wide log has no time column: each column but the step's is a rank.
struct LogColumns {
  Column step, rank, host, time;
  std::vector<std::size_t> times;
};

bool has_digit(const std::string& name) { return std::ranges::any_of(name, is_digit); }

/// Those that are not within a JSON object.
std::span<const std::string> outer_columns(const TableReader& table) {
  return std::span(table.columns()).first(table.columns().size() - table.layout().nested_columns);
}

/// The first few cells of a column, if they are all whole numbers.
std::vector<double> whole_numbers_in(TableReader table, std::size_t column) {
  std::vector<double> numbers;
  while (numbers.size() < 50 && table.next()) {
    const std::string_view label = table.numbered_name(column);
    if (label.size() > 15 || !is_digits(label)) return {};
    numbers.push_back(*parse_number(label));
  }
  return numbers;
}

/// Finds the step of a wide log, and its columns of times.
void find_wide_columns(const TableReader& table, LogColumns& columns, Warnings& warnings) {
  const auto names = outer_columns(table);
  const std::string& file = table.file().name;
  const std::vector<double> first =
      columns.step || names.size() < 2 ? std::vector<double>() : whole_numbers_in(table, 0);
  if (first.size() > 2 && std::adjacent_find(first.begin(), first.end(), std::greater_equal()) == first.end())
    columns.step = 0;
  if (!table.has_header() && !columns.step && first.size() > 2 && whole_numbers_in(table, names.size() - 1).empty()) {
    refuse("{}: the log has no header to say which columns are the step, the rank and the time", file);
  }
  const auto numbered = static_cast<std::size_t>(std::ranges::count_if(names, has_digit));
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (i == columns.step) continue;
    if (numbered < 2 || has_digit(names[i])) {
      columns.times.push_back(i);
    } else {
      warnings.add("ignored-column", text_of("{}: ignored the column {}, which is not numbered as the ranks' are", file,
                                             in_quotes(names[i])));
    }
  }
  if ((numbered < 2 || !table.has_header()) && columns.times.size() > 1) {
    warnings.add("columns-taken-as-ranks", text_of("{}: no column is named as a time, so {} are each taken as a rank",
                                                   file, counted(static_cast<double>(columns.times.size()), "column")));
  }
}

LogColumns find_log_columns(TableReader& table, const LogFiles& source, const std::string& time_setting,
                            Warnings& warnings) {
  const Wanted step{"step",
                    {"step", "iteration", "iter", "globalstep", "timestep", "it", "batch"},
                    mention("step_column"),
                    source.step_column};
  const Wanted rank{
      "rank", {"rank", "globalrank", "worker", "process", "proc", "gpu"}, mention("rank_column"), source.rank_column};
  const Wanted host{"host", {"host", "hostname", "node", "nodename", "machine", "server"}};
  Wanted time = wanted_time(source.time_column);
  time.settled_by = time_setting;
  // "rank" outranks "gpu", and "step" "batch", though all are known names.
  const auto by_first_name = [](Wanted wanted) {
    wanted.names.resize(1);
    return wanted;
  };

  ColumnFinder finder(table);
  const auto exactly = [&](const Wanted& wanted) {
    const Column column = finder.find(by_first_name(wanted), Fit::exact);
    return column ? column : finder.find(wanted, Fit::exact);
  };
  LogColumns columns{.step = exactly(step), .rank = exactly(rank)};
  const auto names = outer_columns(table);
  const auto numbered = static_cast<std::size_t>(std::ranges::count_if(names, has_digit));
  if (columns.rank || !source.time_column.empty() || numbered < 2 || 2 * numbered < names.size()) {
    columns.host = exactly(host);
    columns.time = columns.rank || columns.host ? finder.require(time) : finder.find(time);
  }
  if (!columns.time) {
    if (names.empty()) columns.time = finder.require(time);
    table.needs_first_column();
    if (!columns.step && names.front().empty()) columns.step = 0;  // as pandas writes its index
    if (!columns.step && !has_digit(names.front())) columns.step = finder.find(step);
    if (names.size() < (columns.step ? 3 : 2) && table.has_header()) columns.time = finder.require(time);
    find_wide_columns(table, columns, warnings);
    return columns;
  }
  columns.times = {*columns.time};
  if (!columns.rank) columns.rank = finder.find(rank);
  if (!columns.host) columns.host = finder.find(host, Fit::word);
  if (!columns.rank && source.files.size() == 1) columns.rank = columns.host;
  // A worker's own log has lines of names and values, and need not say whose it is.
  if (!columns.rank && source.files.size() == 1 && names.size() > 2 && table.layout().syntax != Syntax::named_values)
    columns.rank = finder.require(rank);
  if (!columns.step) columns.step = columns.rank ? finder.require(step) : finder.find(step);
  return columns;
}

/// What tells a file's name from the others': 7 for logs/rank7.csv.
std::vector<std::string> ranks_of_files(const std::vector<std::string>& files) {
  const auto shared = [&](auto first_of) {
    std::size_t length = files.front().size();
    for (const std::string& file : files) {
      const auto end = first_of(files.front()) + static_cast<std::ptrdiff_t>(std::min(length, file.size()));
      length = std::mismatch(first_of(files.front()), end, first_of(file)).first - first_of(files.front());
    }
    while (length > 0 && is_digit(first_of(files.front())[length - 1])) --length;
    return length;
  };
  const std::size_t prefix = shared([](const std::string& file) { return file.begin(); });
  const std::size_t suffix = shared([](const std::string& file) { return file.rbegin(); });
  std::vector<std::string> ranks;
  for (const std::string& file : files) {
    const auto number =
        prefix + suffix < file.size() ? parse_number(file.substr(prefix, file.size() - prefix - suffix)) : std::nullopt;
    if (!number) return files;
    ranks.push_back(number_text(*number));
  }
  return std::set(ranks.begin(), ranks.end()).size() == files.size() ? ranks : files;
}

/// "rank7" is rank 7.
std::string rank_of_column(const std::string& name) {
  const std::size_t digit = name.find_first_of("0123456789");
  const bool plain = digit <= 5 && lower(name).starts_with("rank");
  return plain ? name.substr(digit, name.find_first_not_of("0123456789", digit) - digit) : name;
}

/// A row of 0, 1, 2 and so on is a header, though it has no words.
bool numbers_its_columns(TableReader& table) {
  for (std::size_t i = 0; i < table.columns().size(); ++i) {
    if (table.numbered_name(i) != std::to_string(i)) return false;
  }
  return table.columns().size() > 1;
}

void note_host(TableReader& table, std::size_t column, std::uint32_t rank, Samples& samples) {
  const std::string_view host = table.name(column);
  samples.hosts.resize(std::max<std::size_t>(samples.hosts.size(), rank + 1));
  std::string& known = samples.hosts[rank];
  if (!known.empty() && !host.empty() && known != host) {
    table.file().fault(table.line(),
                       "rank {} is on the host {} here and on {} before; ranks must be numbered across the job",
                       in_quotes(samples.ranks.names()[rank]), in_quotes(host), in_quotes(known));
  }
  if (known.empty()) known = host;
}

void read_samples(TableReader& table, const LogColumns& columns, const std::string& own_rank, Samples& samples,
                  Warnings& warnings) {
  const TextFile& file = table.file();
  // Each column of times, and its rank unless a cell gives that.
  std::vector<std::pair<std::size_t, std::uint32_t>> timed;
  for (const std::size_t i : columns.times) {
    const bool alone = columns.times.size() == 1;
    timed.emplace_back(i, columns.rank ? 0 : samples.ranks.add(alone ? own_rank : rank_of_column(table.columns()[i])));
  }
  const auto rank_name = [&] {
    const std::string_view text = table.text(*columns.rank);
    return columns.rank == columns.host || is_digits(text) ? text : table.numbered_name(*columns.rank);
  };
  std::size_t empty_times = 0;
  std::size_t nameless = 0;
  std::size_t first_nameless = 0;
  std::size_t row = 0;
  for (; table.next(); ++row) {
    if (row == 0 && !table.has_header() && numbers_its_columns(table)) continue;
    for (auto [column, rank] : timed) {
      const auto time = table.quantity(column, Unit::seconds);
      empty_times += time ? 0 : 1;
      if (!time) continue;
      if ((columns.step && table.lacks(*columns.step)) || (columns.rank && table.lacks(*columns.rank))) {
        if (nameless++ == 0) first_nameless = table.line();
        break;
      }
      const std::uint32_t step =
          columns.step ? samples.steps.add(table.numbered_name(*columns.step)) : samples.steps.add(std::to_string(row));
      if (columns.rank) rank = samples.ranks.add(rank_name());
      if (columns.host) note_host(table, *columns.host, rank, samples);
      samples.all.push_back({*time, step, rank, static_cast<std::uint32_t>(samples.files.size()),
                             static_cast<std::uint32_t>(table.line())});
    }
  }
  if (nameless > 0 && 2 * nameless >= row)
    file.fault(first_nameless,
               "{} of its {} rows have no step or no rank, the first here; if cells were merged, fill them in",
               nameless, row);
  if (nameless > 0)
    warnings.add("dropped-rows", text_of("{}:{}: skipped {} without a step or a rank, the first here", file.name,
                                         first_nameless, counted(static_cast<double>(nameless), "row")));
  if (empty_times > 0)
    warnings.add("dropped-rows",
                 text_of("{}: skipped {}", file.name, counted(static_cast<double>(empty_times), "empty time")));
  samples.files.push_back(file.name);
}

}  // namespace

StepLog read_log_files(const LogFiles& source, const std::string& time_setting, kernels::Engine& engine) {
  Warnings& warnings = engine.warnings();
  if (source.files.empty()) refuse("a step log is missing: give one file, or one for each rank");
  std::vector<std::string> paths(source.files.size());
  std::ranges::transform(source.files, paths.begin(), &InputFile::path);
  const std::vector<std::string> ranks = paths.size() == 1 ? std::vector<std::string>{"0"} : ranks_of_files(paths);
  Samples samples;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const TextFile file = engine.read(source.files[i]);
    TableReader table(file, warnings);
    read_samples(table, find_log_columns(table, source, time_setting, warnings), ranks[i], samples, warnings);
  }
  merge_spellings(samples);
  return arrange(samples, source.skip_steps, warnings);
}

}  // namespace tailbound::logs

namespace tailbound {

StepLog read_step_log(const LogFiles& source, Context& context) {
  const auto call = context.engine().enter();
  return logs::read_log_files(source, mention("time_column"), context.engine());
}

}  // namespace tailbound
