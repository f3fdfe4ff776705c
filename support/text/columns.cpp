#include "support/text/columns.hpp"

#include <algorithm>
#include <map>

#include "support/base/strings.hpp"

namespace tailbound {
inline namespace support {
namespace {

/// "stepTime (ms)" is step, time and ms. MiB stays whole.
std::vector<std::string> words_of(std::string_view name) {
  std::vector<std::string> words(1);
  for (std::size_t i = 0; i < name.size(); ++i) {
    const bool inside = is_letter(name[i]) || is_digit(name[i]) || (name[i] & 0x80) != 0;
    const bool hump = i > 0 && name[i] >= 'A' && name[i] <= 'Z' && name[i - 1] >= 'a' && name[i - 1] <= 'z' &&
                      words.back().size() > 2;
    if ((!inside || hump) && !words.back().empty()) words.emplace_back();
    if (inside) words.back() += lower(name.substr(i, 1));
  }
  if (words.back().empty()) words.pop_back();
  return words;
}

std::optional<double> scale_of_word(const std::string& word, Unit unit) {
  static const std::map<std::string, double> times{{"s", 1},
                                                   {"sec", 1},
                                                   {"secs", 1},
                                                   {"second", 1},
                                                   {"seconds", 1},
                                                   {"ms", 1e-3},
                                                   {"msec", 1e-3},
                                                   {"millis", 1e-3},
                                                   {"millisecond", 1e-3},
                                                   {"milliseconds", 1e-3},
                                                   {"us", 1e-6},
                                                   {"\u00b5s", 1e-6},
                                                   {"\u03bcs", 1e-6},
                                                   {"usec", 1e-6},
                                                   {"micros", 1e-6},
                                                   {"microseconds", 1e-6},
                                                   {"ns", 1e-9},
                                                   {"nsec", 1e-9},
                                                   {"nanos", 1e-9},
                                                   {"nanoseconds", 1e-9},
                                                   {"min", 60},
                                                   {"mins", 60},
                                                   {"minutes", 60},
                                                   {"h", 3600},
                                                   {"hr", 3600},
                                                   {"hrs", 3600},
                                                   {"hour", 3600},
                                                   {"\xb5s", 1e-6},
                                                   {"hours", 3600},
                                                   {"days", 86400}};
  static const std::map<std::string, double> sizes{{"b", 1},        {"byte", 1},     {"bytes", 1},   {"kb", 1e3},
                                                   {"mb", 1e6},     {"gb", 1e9},     {"tb", 1e12},   {"kib", 0x1p10},
                                                   {"mib", 0x1p20}, {"gib", 0x1p30}, {"tib", 0x1p40}};
  const auto& table = unit == Unit::seconds ? times : sizes;
  const auto found = table.find(word);
  return found == table.end() || (unit != Unit::seconds && unit != Unit::bytes) ? std::nullopt
                                                                                : std::optional(found->second);
}

Fit fit_of(const std::string& column, const Wanted& wanted) {
  std::vector<std::string> words = words_of(column);
  const auto has = [&](std::string_view word) { return std::ranges::find(words, word) != words.end(); };
  const std::string whole = join(words, "");
  // "tokens/s" is a rate, and a timestamp is a date.
  const bool rate =
      column.find("/s") != std::string::npos || whole.ends_with("pers") || whole.find("persec") != std::string::npos;
  if (wanted.unit != Unit::number &&
      ((rate && !has("step")) || whole.find("stamp") != std::string::npos || has("date")))
    return Fit::none;
  const bool has_unit = scale_in_name(column, wanted.unit).has_value();
  // "time_min" must not beat "time_max" by passing for minutes.
  if (words.size() > 1 && !lower(column).ends_with("min") && scale_of_word(words.back(), wanted.unit)) words.pop_back();
  Fit fit = has_unit ? Fit::loose : Fit::none;
  for (const std::string& name : wanted.names) {
    if (join(words, "") == name) return Fit::exact;
    if (has(name) && name.size() > 1) fit = Fit::word;
    if (name.size() > 3 && whole.find(name) != std::string::npos) fit = std::max(fit, Fit::loose);
  }
  return fit;
}

}  // namespace

std::optional<double> scale_in_name(std::string_view name, Unit unit) {
  const std::vector<std::string> words = words_of(name);
  for (auto word = words.rbegin(); word != words.rend(); ++word) {
    // Anywhere but last, "min" is a minimum.
    if (word != words.rbegin() && (*word == "min" || word->size() == 1)) continue;
    if (const auto scale = scale_of_word(*word, unit)) return scale;
  }
  return std::nullopt;
}

void ColumnFinder::give_up(const Wanted& wanted, const std::string& why) const {
  constexpr std::size_t most_listed = 20;
  std::vector<std::string> names;
  for (const std::string& column : table_.columns()) {
    if (names.size() <= most_listed) names.push_back(names.size() < most_listed ? in_quotes(column) : "...");
  }
  if (!table_.has_header())
    refuse("{}: the table has no header to say which column is the {}", table_.file().name, wanted.what);
  refuse("{}: {}; the columns are {}; {}", table_.file().name, why, join(names, ", "),
         wanted.settled_by.empty() ? text_of("name one '{}'", wanted.names.front())
                                   : text_of("choose one with {}", wanted.settled_by));
}

std::optional<std::size_t> ColumnFinder::find(const Wanted& wanted, Fit least) {
  const std::vector<std::string>& columns = table_.columns();
  std::vector<Fit> fits;
  for (std::size_t i = 0; i < columns.size(); ++i) {
    if (wanted.chosen.empty()) {
      fits.push_back(taken_[i] ? Fit::none : fit_of(columns[i], wanted));
    } else {
      fits.push_back(columns[i] == wanted.chosen                       ? Fit::exact
                     : words_of(columns[i]) == words_of(wanted.chosen) ? Fit::word
                                                                       : Fit::none);
    }
  }
  const auto best = std::ranges::max_element(fits);
  if (!wanted.chosen.empty() && (best == fits.end() || *best == Fit::none))
    give_up(wanted, "no column is named " + in_quotes(wanted.chosen));
  if (best == fits.end() || (wanted.chosen.empty() && *best < least)) return std::nullopt;
  const std::size_t column = best - fits.begin();
  if (const auto rival = std::find(best + 1, fits.end(), *best); rival != fits.end()) {
    give_up(wanted, text_of("both {} and {} could be the {}", in_quotes(columns[column]),
                            in_quotes(columns[rival - fits.begin()]), wanted.what));
  }
  taken_[column] = true;
  return column;
}

std::size_t ColumnFinder::require(const Wanted& wanted) {
  const auto column = find(wanted);
  if (!column) give_up(wanted, "no column looks like the " + wanted.what);
  return *column;
}

Wanted wanted_ranks(const std::string& chosen) {
  return {"rank count",
          {"ranks", "procs", "processes", "processors", "nodes", "gpus", "cores", "cpus", "tasks", "threads", "workers",
           "np", "n", "p"},
          mention("rank_column"),
          chosen};
}

Wanted wanted_time(const std::string& chosen) {
  return {"time",
          {"time", "duration", "elapsed", "runtime", "walltime", "steptime", "latency", "t", "dt"},
          mention("time_column"),
          chosen,
          Unit::seconds};
}

}  // namespace support
}  // namespace tailbound
