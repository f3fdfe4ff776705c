#pragma once

// Logs of step times: reading them, and finding the ranks that slow a job. See docs/methods/logs.md.

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tailbound/context.hpp"
#include "tailbound/values.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Each rank's time in each step. Every step and every rank has at least one time.
struct StepLog {
  std::string name = "the log";      ///< for messages
  std::vector<std::string> ranks{};  ///< their names
  std::vector<std::string> hosts{};  ///< by rank, or empty
  std::size_t steps = 0;
  std::vector<double> times_s{};  ///< step by step; NaN where the log has none

  /// The times that one step or one rank has. They throw `std::out_of_range` for one that the log lacks.
  [[nodiscard]] std::vector<double> of_step(std::size_t step) const;
  [[nodiscard]] std::vector<double> of_rank(std::size_t rank) const;
};

struct LogFiles {
  std::vector<InputFile> files{};  ///< one, or one per rank
  /// The names of columns, where they cannot be told from the header.
  std::string rank_column{}, step_column{}, time_column{};
  std::size_t skip_steps = 0;
};

/// Reads long, wide and JSON Lines logs. Steps and ranks are in the order of their numbers, or else of their first
/// mention.
[[nodiscard]] StepLog read_step_log(const LogFiles& source, Context& context);

/// What a step would save without some slow ranks.
struct DrainGain {
  double gain_s = 0;
  std::optional<double> pays_after_steps{};  ///< the cost of a restart over the gain, if that cost was given
};

struct LogDiagnosis {
  std::size_t ranks = 0;
  std::size_t steps = 0;
  double mean_s = 0;
  double cv = 0;           ///< of what is left once each step's level and each rank's factor are taken out
  double rank_spread = 0;  ///< the standard deviation of the ranks' lasting factors
  std::optional<double> tail_index{};
  std::optional<double> observed_loss{};  ///< empty if no step has every rank's time
  double model_loss = 0;
  std::size_t suspects = 0;
  std::optional<DrainGain> drain{};  ///< of all the suspects; empty where `observed_loss` is
};

/// One rank, or all the ranks of one host.
struct RankDiagnosis {
  std::optional<std::string> rank{};  ///< empty for a host
  std::optional<std::string> host{};  ///< empty if the log names no hosts
  std::size_t ranks = 1;
  double mean_s = 0;
  double factor = 1;
  bool suspect = false;
  std::optional<DrainGain> drain{};
};

struct DiagnosisOptions {
  std::optional<double> restart_s{};  ///< what a restart costs
};

[[nodiscard]] LogDiagnosis diagnose_log(const StepLog& log, Context& context, const DiagnosisOptions& options = {});
[[nodiscard]] std::vector<RankDiagnosis> diagnose_ranks(const StepLog& log, Context& context,
                                                        const DiagnosisOptions& options = {});
[[nodiscard]] std::vector<RankDiagnosis> diagnose_hosts(const StepLog& log, Context& context,
                                                        const DiagnosisOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop
