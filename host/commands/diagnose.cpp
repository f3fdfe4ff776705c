#include "tailbound/diagnose.hpp"

#include "host/logs/replay.hpp"
#include "host/stragglers/decisions.hpp"
#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"
#include "support/text/cells.hpp"

namespace tailbound {
namespace {

struct Diagnosis {
  const logs::StepLog& log;
  const logs::LogModel& model;
  const logs::Replay& replay;
  std::optional<double> restart_s;

  [[nodiscard]] Row gain_columns(double gain_s) const {
    if (replay.empty()) return {{"gain_s", {}}, {"drain_pays_after_steps", {}}};
    return {{"gain_s", gain_s},
            {"drain_pays_after_steps", restart_s ? Cell(stragglers::steps_to_pay(*restart_s, gain_s)) : Cell()}};
  }
};

/// One over the fitted shape, if that is three standard errors above 0.
Cell tail_index_of(const std::optional<noise::TailFit>& tail) {
  return tail && tail->shape > 3 / std::sqrt(tail->samples) ? Cell(1 / tail->shape) : Cell();
}

Row log_summary(const Diagnosis& diagnosis, std::vector<std::string>& warnings) {
  const auto& [log, model, replay, restart_s] = diagnosis;
  const noise::Trace trace = noise::make_trace(log.name, model, true, warnings);
  const stragglers::StepDistribution law({.ranks = std::ssize(log.ranks),
                                          .work = trace.residuals.distribution(),
                                          .traced = std::make_shared<const std::vector<double>>(trace.factors)});
  std::vector<std::size_t> suspected;
  for (const logs::RankModel& rank : model.ranks) suspected.push_back(rank.suspect ? 1 : 0);
  const double model_loss = 1 - 1 / law.mean();
  return Row{{"ranks", log.ranks.size()},
             {"steps", log.steps},
             {"mean_s", model.mean_s},
             {"cv", deviation_of(model.residuals)},
             {"rank_spread", deviation_of(trace.factors)},
             {"tail_index", tail_index_of(trace.residuals.tail())},
             {"observed_loss", replay.empty() ? Cell() : Cell(replay.observed_loss())},
             {"model_loss", model_loss < 1e-11 ? 0 : model_loss},
             {"suspects", model.suspects()}} +
         diagnosis.gain_columns(replay.gains_s(suspected, 2)[1]);
}

std::vector<Row> culprit_rows(const Diagnosis& diagnosis, bool by_host) {
  const logs::StepLog& log = diagnosis.log;
  NameIndex names;
  std::vector<std::size_t> group_of;
  std::vector<std::vector<std::size_t>> groups;
  for (const std::string& name : by_host ? log.hosts : log.ranks) {
    group_of.push_back(names.add(name));
    groups.resize(names.names().size());
    groups[group_of.back()].push_back(group_of.size() - 1);
  }
  const std::vector<double> gains_s = diagnosis.replay.gains_s(group_of, groups.size());
  std::vector<Row> rows;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    logs::RankModel sum{.factor = 0};
    for (const std::size_t rank : groups[group]) {
      const logs::RankModel& one = diagnosis.model.ranks[rank];
      sum = {
          .mean_s = sum.mean_s + one.mean_s, .factor = sum.factor + one.factor, .suspect = sum.suspect || one.suspect};
    }
    const std::string& name = names.names()[group];
    const auto size = static_cast<double>(groups[group].size());
    Row row = by_host ? Row{{"host", name}, {"ranks", size}} : Row{{"rank", name}};
    if (!by_host && !log.hosts.empty()) row.push_back({"host", log.hosts[group]});
    rows.push_back(
        row +
        Row{{"mean_s", sum.mean_s / size}, {"factor", sum.factor / size}, {"suspect", sum.suspect ? "true" : "false"}} +
        diagnosis.gain_columns(gains_s[group]));
  }
  return rows;
}

}  // namespace

Report diagnose(const DiagnoseRequest& request) {
  constexpr std::size_t steps_to_tell = 10;
  if (request.by_rank && request.by_host) refuse("--by-rank and --by-host do not go together");
  const auto restart_s = request.restart.empty()
                             ? std::nullopt
                             : std::optional(read_quantity("--restart", request.restart, domains::duration));
  const double skipped =
      request.skip_steps.empty() ? 0 : read_quantity("--skip-steps", request.skip_steps, domains::count);
  Report report;
  const logs::StepLog log = logs::read_step_log(
      {request.files, request.rank_column, request.step_column, request.time_column, static_cast<std::size_t>(skipped)},
      report.warnings);
  if (request.by_host && std::ranges::all_of(log.hosts, &std::string::empty))
    refuse("--by-host: {} has no host column; use --by-rank", log.name);
  const logs::LogModel model = model_log(log, true, report.warnings);
  const logs::Replay replay(log, model, report.warnings);
  if (model.suspects() > 0 && log.steps < steps_to_tell) {
    report.warnings.push_back(text_of("{}: in {}, bad luck can pass for a slow rank", log.name,
                                      counted(static_cast<double>(log.steps), "step")));
  }
  const Diagnosis diagnosis{log, model, replay, restart_s};
  const auto rows = request.by_rank || request.by_host ? culprit_rows(diagnosis, request.by_host)
                                                       : std::vector<Row>{log_summary(diagnosis, report.warnings)};
  for (const Row& row : rows) report.table.add(row + Row{{"evidence", "measured"}});
  return report;
}

}  // namespace tailbound
