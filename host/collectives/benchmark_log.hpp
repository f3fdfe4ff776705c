#pragma once

#include <optional>
#include <string>
#include <vector>

#include "support/text/text_file.hpp"

namespace tailbound::collectives {

struct Point {
  double size_bytes;
  double time_s;
};

/// One table of a benchmark's output.
struct Curve {
  std::string source;
  std::string collective;  ///< "pingpong" for a latency test, "bandwidth" for a windowed one; empty if not known
  std::optional<double> ranks;
  std::vector<Point> points;  ///< ascending in size, with the median time of repeats

  [[nodiscard]] bool is_link() const { return collective == "pingpong"; }
  /// The smallest time, since first rows are often warm-up.
  [[nodiscard]] double least_time_s() const;
  [[nodiscard]] double peak_Bps() const;
};

/// What the user says of a log.
struct LogHints {
  std::optional<double> ranks;
  std::string collective;
  std::string rank_column, time_column;
};

/// Reads nccl-tests, OSU and Intel MPI Benchmarks output, or any table of sizes and times. Refuses a log with no usable
/// row.
[[nodiscard]] std::vector<Curve> read_benchmark_log(const TextFile& file, const LogHints& hints,
                                                    std::vector<std::string>& warnings);

/// The tables of those three tools, as they stand; nothing if the file shows no sign of any.
[[nodiscard]] std::optional<std::vector<Curve>> read_tool_output(const TextFile& file,
                                                                 std::vector<std::string>& warnings);

}  // namespace tailbound::collectives
