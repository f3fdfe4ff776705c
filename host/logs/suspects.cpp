#include "host/logs/suspects.hpp"

#include <cmath>
#include <map>

#include "host/logs/changes.hpp"
#include "host/noise/special.hpp"
#include "support/base/format.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {
namespace {

double best_median(const RankModel& rank) { return std::min(rank.median, rank.median_before); }

/// A stage's ranks without a quarter or more that stand clear above the rest, and so would move their median.
std::vector<std::size_t> peers_among(std::vector<std::size_t> stage, const std::vector<RankModel>& ranks) {
  const auto speed = [&](std::size_t rank) { return best_median(ranks[rank]); };
  std::ranges::stable_sort(stage, {}, speed);
  for (std::size_t end = std::max<std::size_t>(stage.size() / 3 + 1, 3); 4 * end <= 3 * stage.size(); ++end) {
    const double last = speed(stage[end - 1]);
    if (speed(stage[end]) - last <= std::max(least_slowness * last, 2 * (last - speed(stage[end / 8])))) continue;
    stage.resize(end);
    break;
  }
  return stage;
}

/// Says how far above its stage a healthy rank can be, over the whole log or over its end.
class Margins {
 public:
  Margins(const LogModel& model, std::vector<std::size_t> peers) : model_(model), peers_(std::move(peers)) {
    std::vector<double> ratios;
    for (const std::size_t rank : peers_) ratios.push_back(best_median(model.ranks[rank]) / stage_median(rank));
    known_[0] = margin_of(ratios, 1);
  }

  [[nodiscard]] double stage_median(std::size_t rank) const {
    return model_.stage_medians[model_.layout.stages.group_of(rank)];
  }

  /// For a median over the steps from `first` on.
  double since(std::size_t first) {
    constexpr std::size_t most_peers = 256;
    constexpr double stretches = 10;  // about as many as the search for a change chooses from
    constexpr std::size_t most_steps = 256;
    if (const auto known = known_.find(first); known != known_.end()) return known->second;
    const std::size_t sampled = std::min(peers_.size(), most_peers);
    std::vector<double> ratios;
    for (std::size_t i = 0; i < sampled; ++i) {
      const std::size_t rank = peers_[i * peers_.size() / sampled];
      const std::vector<double> times =
          model_.relative_times(rank, model_.timeline.common_s(), first, first + most_steps);
      if (!times.empty()) ratios.push_back(median_of(times) / stage_median(rank));
    }
    return known_[first] = margin_of(ratios, stretches);
  }

 private:
  [[nodiscard]] double margin_of(const std::vector<double>& ratios, double tries_per_rank) const {
    if (ratios.empty()) return least_slowness;
    const Timeline& timeline = model_.timeline;
    const double independent = std::min(static_cast<double>(ratios.size()),
                                        static_cast<double>(peers_.size()) / static_cast<double>(timeline.coupled()));
    // A median absolute deviation is worth 37% of its sample.
    const double degrees = std::max(0.37 * (independent - static_cast<double>(model_.stage_medians.size() - 1)), 2.0);
    const double tries =
        std::max(static_cast<double>(timeline.independent_ranks()), 2.0) * (degrees < 10 ? 1 : tries_per_rank);
    const double deviations = noise::student_quantile(degrees, noise::TailProbability::of_above(false_alarms / tries));
    return std::max(least_slowness, deviations * robust_deviation_of(ratios));
  }

  const LogModel& model_;
  std::vector<std::size_t> peers_;
  std::map<std::size_t, double> known_;
};

/// By rank: whether the layout says that a slow rank is in a slow place. Its rack is slow; or the stages are known, and
/// its neighbour is slow too, which the first rank of each node would not be.
std::vector<bool> in_slow_places(const LogModel& model) {
  const std::vector<RankModel>& ranks = model.ranks;
  const auto is_slow = [&](std::size_t rank) { return rank < ranks.size() && ranks[rank].slow; };
  std::vector<bool> placed(ranks.size());
  for (std::size_t rank = 0; rank < ranks.size() && !model.layout.stages.empty(); ++rank)
    placed[rank] = is_slow(rank - 1) || is_slow(rank + 1);
  if (model.layout.racks.empty()) return placed;
  for (const std::vector<std::size_t>& rack : model.layout.racks.members(ranks.size())) {
    if (4 * static_cast<std::size_t>(std::ranges::count_if(rack, is_slow)) < 3 * rack.size()) continue;
    for (const std::size_t rank : rack) placed[rank] = true;
  }
  return placed;
}

/// The ranks that are no suspects, though they lie in a run of neighbours that is slower than the differences between
/// neighbours explain. Several such runs widen the spread so much that none of their ranks stands out alone.
std::vector<std::size_t> ranks_in_slow_runs(const LogModel& model) {
  constexpr std::size_t widest_node = 16;
  constexpr std::size_t fewest_ranks = 64;
  const std::size_t ranks = model.ranks.size();
  const std::size_t lag = std::max(std::min(ranks / 16, widest_node), model.timeline.coupled());
  if (ranks < fewest_ranks || 8 * lag > ranks) return {};
  std::vector<double> ratios;
  std::vector<double> differences;
  for (std::size_t i = 0; i < ranks; ++i) {
    ratios.push_back(best_median(model.ranks[i]) / model.stage_medians[model.layout.stages.group_of(i)]);
    if (i >= lag) differences.push_back(ratios[i] - ratios[i - lag]);
  }
  const std::vector<double> runs = running_medians(ratios);
  select_nth(ratios, ranks / 4);
  const double slow = ratios[ranks / 4] + std::max(2 * least_slowness, 3 * robust_deviation_of(differences));
  std::vector<std::size_t> found;
  for (std::size_t i = 0; i < ranks; ++i) {
    if (runs[i] > slow && !model.ranks[i].suspect) found.push_back(i);
  }
  return found;
}

}  // namespace

void mark_suspects(LogModel& model) {
  std::vector<RankModel>& ranks = model.ranks;
  std::vector<std::size_t> peers;
  for (const std::vector<std::size_t>& stage : model.layout.stages.members(ranks.size())) {
    std::vector<double> medians;
    for (const std::size_t rank : peers_among(stage, ranks)) {
      medians.push_back(best_median(ranks[rank]));
      peers.push_back(rank);
    }
    const double median = median_of(medians);
    model.stage_medians.push_back(median > 0 ? median : 1);
  }
  Margins margins(model, std::move(peers));
  std::vector<double> ratios;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    RankModel& rank = ranks[i];
    ratios.push_back(rank.median / margins.stage_median(i));
    const bool can_tell = rank.since == 0 || rank.times >= shortest_stretch;
    rank.slow = can_tell && ratios.back() > 1 + least_slowness && ratios.back() > 1 + margins.since(rank.since);
  }
  std::vector<double> sorted = ratios;
  std::ranges::sort(sorted);
  const std::vector<bool> placed = in_slow_places(model);
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    RankModel& rank = ranks[i];
    if (!rank.slow) continue;
    const double near = std::min(least_slowness * ratios[i], (ratios[i] - 1) / 2);
    const auto alike =
        std::ranges::upper_bound(sorted, ratios[i] + near) - std::ranges::lower_bound(sorted, ratios[i] - near);
    // Structure is there from the start.
    const bool came_on = rank.onset && rank.median > rank.median_before * (1 + margins.since(rank.since));
    rank.suspect =
        static_cast<double>(alike) < std::max(static_cast<double>(ranks.size()) / 8, 3.0) || came_on || placed[i];
  }
}

void warn_of_structure(const LogModel& model, const std::string& pp, const std::string& ranks_per_rack,
                       Warnings& warnings) {
  const std::vector<RankModel>& ranks = model.ranks;
  const std::size_t many = std::max<std::size_t>(ranks.size() / 16, 3);
  std::vector<std::size_t> structure;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    if (ranks[i].slow && !ranks[i].suspect) structure.push_back(i);
  }
  if (structure.size() < many) structure = ranks_in_slow_runs(model);
  if (structure.size() >= many) {
    warnings.add("slow-group",
                 text_of("{}: {} of its {} ranks, from rank {} on, are slow alike, and are taken for the job's "
                         "structure and not for suspects; {} and {} tell a pipeline stage from a slow rack",
                         model.log().name, structure.size(), ranks.size(), model.log().ranks[structure.front()], pp,
                         ranks_per_rack));
  }
  const auto lasts = [](const RankModel& rank) { return rank.suspect && !rank.onset; };
  if (model.layout.stages.empty() && static_cast<std::size_t>(std::ranges::count_if(ranks, lasts)) >= 2 * many &&
      !model.layout.racks.empty() && (lasts(ranks.front()) || lasts(ranks.back()))) {
    warnings.add("slow-group", text_of("{}: a slow rack holds the job's first or last ranks, and could be a pipeline "
                                       "stage with more work; {} tells them apart",
                                       model.log().name, pp));
  }
}

}  // namespace tailbound::logs
