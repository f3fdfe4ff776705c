#include <numeric>

#include "host/replay/noisy_steps.hpp"
#include "host/replay/pipeline_transfers.hpp"
#include "host/replay/rank_account.hpp"
#include "host/replay/step_timeline.hpp"

namespace tailbound {
namespace {

std::vector<std::uint32_t> ranks_to_show(const replay::TaskGraph& graph, const replay::StepSetting& setting,
                                         Context& context) {
  constexpr double most_events = 100'000;
  std::vector<std::uint32_t> shown(setting.ranks_are_alike ? 1 : graph.ranks);
  std::iota(shown.begin(), shown.end(), 0);
  if (const double room = std::max(1.0, std::floor(most_events * graph.ranks / graph.tasks()));
      room < static_cast<double>(shown.size())) {
    std::vector<double> work_s;
    for (const std::uint32_t rank : shown) {
      const double own_s = graph.programs.size() == 1 && rank > 0 ? work_s.front() : graph.program_of(rank).compute_s();
      work_s.push_back(own_s);
    }
    for (std::size_t rank = 0; rank < setting.factors.size(); ++rank) work_s[rank] *= setting.factors[rank];
    for (std::size_t rank = 0; rank < setting.delays_s.size(); ++rank) work_s[rank] += setting.delays_s[rank];
    std::ranges::stable_sort(shown, std::greater(), [&](std::uint32_t rank) { return work_s[rank]; });
    shown.resize(static_cast<std::size_t>(room));
    context.runtime().warnings().add(
        "timeline-cut",
        text_of("`timeline` has the {} of the {} ranks that compute longest", shown.size(), graph.ranks));
  }
  return shown;
}

StepTimeline timeline_of_ranks(const replay::TaskGraph& graph, const replay::StepSetting& setting,
                               const replay::StepOutcome& outcome) {
  StepTimeline timeline;
  for (std::size_t i = 0; i < outcome.spans.size(); ++i) {
    const std::uint32_t rank = setting.watched_ranks[i];
    timeline.groups.push_back({setting.ranks_are_alike ? "every rank" : text_of("rank {}", rank),
                               tracks_of(graph.program_of(rank), outcome.spans[i])});
  }
  return timeline;
}

}  // namespace

void check(const ReplayModel& model, Context& context) {
  const auto call = context.runtime().enter();
  const replay::ReplayJob job(model, context);
  if (model.stragglers) static_cast<void>(replay::NoisySteps(job, context));
}

ReplayResult replay::evaluate_with_timeline(const ReplayModel& model, Context& context, StepTimeline* timeline) {
  const auto call = context.runtime().enter();
  replay::ReplayJob job(model, context);
  std::optional<replay::NoisySteps> noisy;
  if (model.stragglers) noisy.emplace(job, context);
  replay::StepSetting setting = job.plain_setting();
  const std::uint32_t busiest = job.busiest_rank();
  std::vector<std::uint32_t>& watched = setting.watched_ranks;
  // A timeline has the ranks that compute longest, and so the busiest.
  watched = timeline != nullptr ? ranks_to_show(job.graph, setting, context) : std::vector{busiest};
  const std::size_t place = std::ranges::find(watched, busiest) - watched.begin();
  if (!noisy) setting.progress = [&](double share) { context.runtime().progress(job.graph.name, share); };
  std::unique_ptr<replay::Carrier> carrier = job.carrier(context.runtime().threads());
  job.graph.pipeline.transfers_s = pipeline_transfers_s(job.graph, job.exchanges(), carrier.get());
  const replay::StepOutcome plain = run_step(job.graph, job.exchanges(), carrier.get(), setting);
  carrier.reset();
  if (timeline != nullptr) *timeline = timeline_of_ranks(job.graph, setting, plain);
  ReplayResult result{.ranks = job.graph.ranks,
                      .tasks = job.graph.tasks(),
                      .machine = job.machine,
                      .bandwidth_Bps = job.links.bandwidth_Bps,
                      .bubble_s = plain.bubble_s,
                      .ideal_s = plain.end_s + plain.bubble_s,
                      .step_s = {plain.end_s + plain.bubble_s}};
  if (job.drawn) result.network = job.drawn->summary;
  if (job.packet_rules) result.virtual_channels = job.packet_rules->virtual_channels;
  account_for(job.graph.program_of(busiest), plain.spans[place], plain.end_s, result);
  if (noisy) noisy->sample(context, result);
  return result;
}

ReplayResult evaluate(const ReplayModel& model, Context& context) {
  return replay::evaluate_with_timeline(model, context, nullptr);
}

StepTimeline timeline_of(const ReplayModel& model, Context& context) {
  const auto call = context.runtime().enter();
  const replay::ReplayJob job(model, context);
  replay::StepSetting setting = model.stragglers
                                    ? replay::NoisySteps(job, context).setting_of({context.runtime().seed(), 0})
                                    : job.plain_setting();
  setting.watched_ranks = ranks_to_show(job.graph, setting, context);
  const replay::StepOutcome outcome =
      run_step(job.graph, job.exchanges(), job.carrier(context.runtime().threads()).get(), setting);
  return timeline_of_ranks(job.graph, setting, outcome);
}

}  // namespace tailbound
