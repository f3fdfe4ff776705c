// What stragglers cost in a log, and which ranks or hosts are to blame.

#include <cmath>

#include "host/logs/replay.hpp"
#include "host/logs/trace.hpp"
#include "host/stragglers/barrier.hpp"
#include "host/stragglers/step_distribution.hpp"
#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound {
namespace {

logs::LogModel checked_model(const StepLog& log, const DiagnosisOptions& options, Warnings& warnings) {
  constexpr std::size_t steps_to_tell = 10;
  check_field("restart", options.restart_s, domains::duration);
  logs::check_log(log);
  logs::LogModel model = logs::model_log(log, true, warnings);
  if (model.suspects() > 0 && log.steps < steps_to_tell) {
    warnings.add("few-steps", text_of("{}: in {}, bad luck can pass for a slow rank", log.name,
                                      counted(static_cast<double>(log.steps), "step")));
  }
  return model;
}

/// One over the fitted shape, if that is three standard errors above 0.
std::optional<double> tail_index_of(const std::optional<noise::TailFit>& tail) {
  return tail && tail->shape > 3 / std::sqrt(tail->samples) ? std::optional(1 / tail->shape) : std::nullopt;
}

std::vector<RankDiagnosis> diagnose_groups(const StepLog& log, bool by_host, Context& context,
                                           const DiagnosisOptions& options) {
  const auto call = context.engine().enter();
  const logs::LogModel model = checked_model(log, options, context.engine().warnings());
  const logs::Replay replay(log, model, context.engine().warnings());
  NameIndex hosts;
  std::vector<std::size_t> group_of;
  std::vector<RankDiagnosis> groups;
  for (std::size_t rank = 0; rank < log.ranks.size(); ++rank) {
    group_of.push_back(by_host ? hosts.add(log.hosts[rank]) : rank);
    if (group_of.back() == groups.size()) groups.push_back({.ranks = 0, .factor = 0});
    RankDiagnosis& group = groups[group_of.back()];
    if (!by_host) group.rank = log.ranks[rank];
    if (!log.hosts.empty()) group.host = log.hosts[rank];
    ++group.ranks;
    group.mean_s += model.ranks[rank].mean_s;
    group.factor += model.ranks[rank].factor;
    group.suspect = group.suspect || model.ranks[rank].suspect;
  }
  const std::vector<double> gains_s = replay.gains_s(group_of, groups.size());
  for (std::size_t i = 0; i < groups.size(); ++i) {
    groups[i].mean_s /= static_cast<double>(groups[i].ranks);
    groups[i].factor /= static_cast<double>(groups[i].ranks);
    if (!replay.empty()) groups[i].drain = stragglers::drain_gain(gains_s[i], options.restart_s);
  }
  return groups;
}

}  // namespace

LogDiagnosis diagnose_log(const StepLog& log, Context& context, const DiagnosisOptions& options) {
  const auto call = context.engine().enter();
  Warnings& warnings = context.engine().warnings();
  const logs::LogModel model = checked_model(log, options, warnings);
  const logs::Replay replay(log, model, warnings);
  const noise::Trace trace = make_trace(log.name, model, true, warnings);
  const stragglers::StepDistribution step({.ranks = std::ssize(log.ranks),
                                           .work = trace.residuals.distribution(),
                                           .traced = std::make_shared<const std::vector<double>>(trace.factors)});
  const double model_loss = 1 - 1 / step.mean();
  LogDiagnosis diagnosis{.ranks = log.ranks.size(),
                         .steps = log.steps,
                         .mean_s = model.mean_s,
                         .cv = deviation_of(model.residuals),
                         .rank_spread = deviation_of(trace.factors),
                         .tail_index = tail_index_of(trace.residuals.tail()),
                         .model_loss = model_loss < 1e-11 ? 0 : model_loss,
                         .suspects = model.suspects()};
  if (replay.empty()) return diagnosis;
  std::vector<std::size_t> suspected;
  for (const logs::RankModel& rank : model.ranks) suspected.push_back(rank.suspect ? 1 : 0);
  diagnosis.observed_loss = replay.observed_loss();
  diagnosis.drain = stragglers::drain_gain(replay.gains_s(suspected, 2)[1], options.restart_s);
  return diagnosis;
}

std::vector<RankDiagnosis> diagnose_ranks(const StepLog& log, Context& context, const DiagnosisOptions& options) {
  return diagnose_groups(log, false, context, options);
}

std::vector<RankDiagnosis> diagnose_hosts(const StepLog& log, Context& context, const DiagnosisOptions& options) {
  if (std::ranges::all_of(log.hosts, &std::string::empty))
    refuse("`by_host`: {} has no host column; use `by_rank`", log.name);
  return diagnose_groups(log, true, context, options);
}

}  // namespace tailbound
