#pragma once

// Scaling laws, and a user's own runs. See docs/methods/costs.md.

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "tailbound/context.hpp"
#include "tailbound/values.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Amdahl's law with a fixed share of communication, or Gustafson's if `weak`.
struct ScalingLaw {
  double serial = 0;             ///< the share of the work that one rank must do
  std::optional<double> comm{};  ///< the share of one rank's time that communication always takes
  bool weak = false;
};

struct Speedup {
  double speedup = 1;
  double efficiency = 1;
};

[[nodiscard]] Speedup speedup_at(const ScalingLaw& law, std::int64_t ranks);
[[nodiscard]] double max_speedup(const ScalingLaw& law);
/// The most ranks that meet the target: infinite if all do, and empty if not even one does.
[[nodiscard]] std::optional<double> max_ranks(const ScalingLaw& law, double target_efficiency, Context& context);

struct ScalingRun {
  double ranks = 0;
  double value = 0;  ///< a time in seconds, or a throughput
};

/// Runs of one program, which may repeat a rank count.
struct ScalingRuns {
  std::string name = "the table";
  std::vector<ScalingRun> runs{};
  bool rates = false;                                        ///< the values are throughputs
  std::vector<std::pair<std::string, std::string>> group{};  ///< the columns and values that its rows of a file share
};

struct RunColumns {
  std::vector<std::string> by{};  ///< rows that agree in these columns are one series
  std::string rank_column{}, time_column{};
  std::string rate_column{};  ///< a throughput, in place of a time
};

[[nodiscard]] std::vector<ScalingRuns> read_runs(const InputFile& file, Context& context,
                                                 const RunColumns& columns = {});

struct ScalingOptions {
  bool weak = false;                    ///< the problem grows with the ranks
  std::optional<double> work{};         ///< the updates in a run, for `mlups`
  std::vector<std::int64_t> predict{};  ///< rank counts to add, from a fit of t = a + b / N + c log2 N
};

/// One rank count, against the smallest that was run.
struct ScalingPoint {
  double ranks = 0;
  std::optional<std::size_t> runs{};  ///< empty for a prediction
  std::optional<double> time_s{};     ///< the median of the runs
  std::optional<double> rate{};
  double speedup = 1;
  double efficiency = 1;
  std::optional<double> karp_flatt{};  ///< the serial share that would explain this speedup
  std::string regime{};                ///< "super-linear", "ideal", "sub-linear", "plateau" or "rollover"
  std::optional<double> mlups{};       ///< millions of updates per second
  std::optional<double> fit_error{};   ///< of a prediction's fit: its root mean square relative error
};

[[nodiscard]] std::vector<ScalingPoint> analyse_scaling(const ScalingRuns& runs, Context& context,
                                                        const ScalingOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop
