#include "host/commands/shared_parameters.hpp"
#include "host/logs/step_log.hpp"
#include "kernels/engine.hpp"
#include "support/base/format.hpp"

namespace tailbound::commands {
namespace {

const Columns<LogDiagnosis>& log_columns() {
  static const Columns<LogDiagnosis> columns{
      {"ranks", "The ranks of the log, or of one host", &LogDiagnosis::ranks},
      {"steps", "The steps of the log", &LogDiagnosis::steps},
      {"mean_s", "The mean time of a rank in a step", &LogDiagnosis::mean_s},
      {"cv", "The standard deviation of the residuals", &LogDiagnosis::cv},
      {"rank_spread", "The standard deviation of the ranks' lasting factors", &LogDiagnosis::rank_spread},
      {"tail_index", "One over the fitted shape of the tail; empty unless that is three standard errors above 0",
       &LogDiagnosis::tail_index},
      {"observed_loss", "One minus the mean time over the mean of the steps' maxima", &LogDiagnosis::observed_loss},
      {"model_loss", "The same loss in the model of the log, at the same size", &LogDiagnosis::model_loss},
      {"suspects", "The number of ranks that are slower than the spread explains", &LogDiagnosis::suspects}};
  return columns;
}

const Columns<RankDiagnosis>& rank_columns() {
  using Group = const RankDiagnosis&;
  static const Columns<RankDiagnosis> columns{
      {"rank", "With `by_rank`: the rank's name", [](Group g) { return IfGiven{g.rank}; }},
      {"host", "With `by_host` or `by_rank`: the host's name", [](Group g) { return IfGiven{g.host}; }},
      {"ranks", "The ranks of the host", [](Group g) { return only_if(!g.rank, g.ranks); }},
      {"mean_s", "Its mean time in a step", &RankDiagnosis::mean_s},
      {"factor", "Its lasting factor; the mean over all ranks is 1", &RankDiagnosis::factor},
      {"suspect", "Whether it is slower than the spread explains", &RankDiagnosis::suspect}};
  return columns;
}

const Columns<std::optional<DrainGain>>& gain_columns() {
  using Gain = const std::optional<DrainGain>&;
  static const Columns<std::optional<DrainGain>> columns{
      {"gain_s", "What a step saves if that rank or host, or in the summary every suspect, were like the rest",
       [](Gain g) { return g ? std::optional(g->gain_s) : std::nullopt; }},
      {"drain_pays_after_steps", "With `restart`: the cost of the restart over that gain",
       [](Gain g) { return g ? g->pays_after_steps : std::nullopt; }}};
  return columns;
}

StepLog given_log(const Inputs& inputs) {
  const auto skipped = static_cast<std::size_t>(inputs.count("skip_steps"));
  const Arguments& files = inputs.arguments("files");
  for (const Argument& file : files) {
    const auto* log = std::get_if<std::shared_ptr<const StepLog>>(&file.data);
    if (log == nullptr) continue;
    if (files.size() > 1) refuse("{} holds every rank's times, so it must be the only log", (*log)->name);
    return logs::tidied(**log, skipped, inputs.context().engine().warnings());
  }
  return read_step_log({.files = inputs.all<InputFile>("files"),
                        .rank_column = inputs.text("rank_column"),
                        .step_column = inputs.text("step_column"),
                        .time_column = inputs.text("time_column"),
                        .skip_steps = skipped},
                       inputs.context());
}

void run_diagnose(Inputs& inputs, Report& report) {
  const StepLog log = given_log(inputs);
  const DiagnosisOptions options{.restart_s = inputs.find("restart")};
  if (!inputs.given("by_rank") && !inputs.given("by_host")) {
    const LogDiagnosis diagnosis = diagnose_log(log, inputs.context(), options);
    report.table.add(
        with_evidence(log_columns().row(diagnosis) + gain_columns().row(diagnosis.drain), Evidence::measured));
    return;
  }
  const auto diagnose_groups = inputs.given("by_host") ? diagnose_hosts : diagnose_ranks;
  for (const RankDiagnosis& group : diagnose_groups(log, inputs.context(), options))
    report.table.add(with_evidence(rank_columns().row(group) + gain_columns().row(group.drain), Evidence::measured));
}

}  // namespace

Command diagnose_command() {
  return {
      .name = "diagnose",
      .summary = "What stragglers cost in a log of step times, and who is to blame",
      .examples = {"steps.csv --skip-steps 10", "logs/rank*.jsonl --by-host --restart 10min"},
      .parameters =
          Parameters{
              input_file("files", "a step log (long, wide or JSON Lines), or one per rank")
                  .positional()
                  .repeated()
                  .taking(ParameterData::log)
                  .required("a step log is missing: give one file, or one for each rank"),
              number("skip_steps", domains::count, "leave out this many steps at the start").by_default("0"),
              toggle("by_rank", "give a row for each rank in place of the summary").excludes("by_host"),
              toggle("by_host", "give a row for each host in place of the summary"),
              number("restart", domains::duration, "what a restart costs; the rows then say when an eviction pays"),
              text("step_column", "NAME", "the file's column of steps, if its header leaves a doubt")} +
          column_name_parameters("ranks"),
      .columns = joined({log_columns().infos(), rank_columns().infos(), gain_columns().infos(), {evidence_column()}}),
      .pictures = {{"rank",
                    {.title = "Each rank's lasting factor",
                     .x = {"rank"},
                     .points = {"factor"},
                     .y_label = "factor",
                     .series = {"suspect"}}},
                   {"host",
                    {.title = "Each host's lasting factor",
                     .x = {"host"},
                     .points = {"factor"},
                     .y_label = "factor",
                     .series = {"suspect"}}},
                   {"model_loss",
                    {.title = "Time lost to stragglers",
                     .lines = {"observed_loss", "model_loss"},
                     .y_label = "share of the time lost"}}},
      .run = run_diagnose};
}

}  // namespace tailbound::commands
