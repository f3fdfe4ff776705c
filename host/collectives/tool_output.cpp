// The output of nccl-tests, the OSU micro-benchmarks and Intel MPI Benchmarks, with whatever launchers add to it.

#include <algorithm>

#include "host/collectives/algorithms.hpp"
#include "host/collectives/benchmark_log.hpp"
#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/units.hpp"

namespace tailbound::collectives {
namespace {

using Words = std::vector<std::string_view>;

/// Takes off "[1,0]<stdout>:", "0: ", "node7: " and "[0] ".
std::string_view without_prefix(std::string_view line) {
  line = trim(line);
  if (line.starts_with('[') && line.find(']') != std::string_view::npos) {
    line.remove_prefix(line.find(']') + 1);
    if (line.starts_with("<std")) line.remove_prefix(std::min<std::size_t>(line.size(), 8));
    return trim(line.substr(line.starts_with(':') ? 1 : 0));
  }
  const std::size_t end = line.find_first_of(" \t#:");
  return end != std::string_view::npos && end > 0 && line[end] == ':' ? trim(line.substr(end + 1)) : line;
}

class OutputReader {
 public:
  void read_line(std::string_view line) {
    if (line.starts_with('#')) {
      comment_ = lower(line);
      std::erase(comment_, '#');
      comment_ = trim(comment_);
      if (split_fields(comment_, blanks, words_) && !words_.empty()) read_comment(comment_);
      return;
    }
    if (!split_fields(line, blanks, words_) || words_.empty()) return;
    if (tool_ != Tool::none && std::ranges::all_of(words_[0], is_digit) && words_.size() > 1) read_row();
  }

  bool recognised = false;
  std::size_t unreadable = 0;
  std::vector<BenchmarkCurve> curves;

 private:
  enum class Tool { none, nccl, osu_time, osu_bandwidth, imb };

  void open(Tool tool, std::size_t time_column) {
    tool_ = tool;
    time_column_ = time_column;
    recognised = true;
    curves.push_back({"", collective_, ranks_, {}});
  }

  void title(const std::string& collective, std::optional<double> ranks) {
    tool_ = Tool::none;
    recognised = true;
    collective_ = collective;
    ranks_ = ranks;
  }

  void read_comment(const std::string& text) {
    const auto has = [&](std::string_view part) { return text.find(part) != std::string::npos; };
    const auto column = [&](std::string_view start) {
      return static_cast<std::size_t>(
          std::ranges::find_if(words_, [&](std::string_view word) { return lower(word).starts_with(start); }) -
          words_.begin());
    };
    if (text.starts_with("osu ")) {
      const std::string collective = operation_in(text);
      title(!collective.empty() ? collective
            : has("bandwidth")  ? "bandwidth"
                                : "pingpong",
            collective.empty() ? std::optional(2.0) : std::nullopt);
    } else if (text.starts_with("benchmarking ") && words_.size() == 2) {
      title(has("pingpong")                                 ? "pingpong"
            : operation_in(text).empty() || has("sendrecv") ? lower(words_[1])
                                                            : operation_in(text),
            std::nullopt);
    } else if (text.starts_with("collective test starting")) {
      title(operation_in(text), std::nullopt);
    } else if (text.starts_with("nthread") || text.starts_with("using devices")) {
      title(tool_ == Tool::none ? collective_ : "", std::nullopt);
    } else if (text.starts_with("rank") && has(" pid") && words_.size() > 1 && parse_number(words_[1])) {
      ranks_ = std::max(ranks_.value_or(0), *parse_number(words_[1]) + 1);
    } else if (text.starts_with("processes =")) {
      ranks_ = parse_number(trim(std::string_view(text).substr(text.find('=') + 1)));
    } else if (text.starts_with("size") && has("count") && has("algbw")) {
      open(Tool::nccl, has("root") ? 4 : 3);
    } else if (text.starts_with("size") && recognised && (has("latency") || has("mb/s") || has("overall"))) {
      open(has("mb/s") ? Tool::osu_bandwidth : Tool::osu_time, 1);
    } else if (text.starts_with("bytes") && has("repetitions")) {
      open(Tool::imb, std::min(column("t_avg"), column("t[")));
    } else if (text.starts_with("repetitions")) {
      tool_ = Tool::none;
    }
  }

  void read_row() {
    std::size_t column = time_column_;
    if (tool_ == Tool::nccl) {
      if (words_.size() < 6 || !parse_number(words_[1]) || !is_letter(words_[2].empty() ? ' ' : words_[2][0])) return;
      column += parse_number(words_[3]) ? 0 : 1;  // old logs leave redop blank
    } else if (!parse_decimal(words_[1]) && (words_[1].empty() || !is_digit(words_[1][0]))) {
      return;
    }
    const auto value = column < words_.size() ? parse_decimal(words_[column]) : std::nullopt;
    const double size = parse_number(words_[0]).value_or(0);
    if (value && *value >= 0) {
      curves.back().points.push_back({size, (tool_ == Tool::osu_bandwidth ? size / *value : *value) / 1e6});
    } else {
      ++unreadable;
    }
  }

  Words words_;
  std::string comment_;  // in lower case, and without its marks
  Tool tool_ = Tool::none;
  std::size_t time_column_ = 0;
  std::string collective_;
  std::optional<double> ranks_;
};

}  // namespace

std::optional<std::vector<BenchmarkCurve>> read_tool_output(const TextFile& file, Warnings& warnings) {
  OutputReader reader;
  for (Lines lines(file.text); lines.next();) reader.read_line(without_prefix(lines.text()));
  if (reader.unreadable > 0) {
    warnings.add("dropped-rows", text_of("{}: skipped {} whose time could not be read", file.name,
                                         counted(static_cast<double>(reader.unreadable), "row")));
  }
  return reader.recognised ? std::optional(std::move(reader.curves)) : std::nullopt;
}

}  // namespace tailbound::collectives
