#include "host/logs/groups.hpp"

#include <array>
#include <numeric>

#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::logs {
namespace {

Grouping grouping_of(const LogModel& model, RankGrouping grouping) {
  const StepLog& log = model.log();
  const Layout& layout = model.layout;
  if (grouping == RankGrouping::host && layout.hosts.empty())
    refuse("`by_host`: {} has no host column; give `ranks_per_node`, or use `by_rank`", log.name);
  if (grouping == RankGrouping::rack && layout.racks.empty())
    refuse("`by_rack`: {} has no rack column; give `ranks_per_rack`", log.name);
  if (grouping == RankGrouping::stage && layout.stages.empty())
    refuse("`by_stage`: {} has no stage column; give `pp`", log.name);
  if (grouping != RankGrouping::rank)
    return grouping == RankGrouping::host   ? layout.hosts
           : grouping == RankGrouping::rack ? layout.racks
                                            : layout.stages;
  Grouping ranks{.names = log.ranks, .of_rank = std::vector<std::size_t>(log.ranks.size())};
  std::iota(ranks.of_rank.begin(), ranks.of_rank.end(), 0);
  return ranks;
}

/// Adds the stays on hosts that ranks have left, and moves each rank's `arrivals` to the step of its last move.
void add_former_stays(const StepLog& log, Groups& groups, std::vector<std::size_t>& arrivals) {
  NameIndex hosts;
  for (const Group& group : groups.all) hosts.add(group.name);
  for (const HostMove& move : log.moves) {
    const std::size_t host = hosts.add(move.former_host);
    if (host == groups.all.size()) groups.all.push_back({move.former_host});
    groups.all[host].stays.push_back({move.rank, arrivals[move.rank], move.step});
    arrivals[move.rank] = move.step;
  }
}

void judge(const LogModel& model, Group& group) {
  std::vector<double> factors;
  std::pair<bool, double> worst{false, -1};
  for (const Stay& stay : group.stays) {
    const RankModel& rank = model.ranks[stay.rank];
    const bool present = stay.end == model.log().steps;
    const std::vector<double> former =
        present ? std::vector<double>()
                : model.relative_times(stay.rank, model.timeline.levels(), stay.first, stay.end);
    factors.push_back(former.empty() ? rank.factor : mean_of(former) / model.factor_unit(stay.rank));
    const std::pair standing{present && rank.suspect, factors.back()};
    group.suspects += standing.first ? 1 : 0;
    if (standing > worst) group.worst_rank = stay.rank;
    worst = std::max(worst, standing);
  }
  group.factor = mean_of(factors);
  group.worst_factor = worst.second;
}

}  // namespace

Groups group_ranks(const LogModel& model, RankGrouping grouping) {
  constexpr std::array kinds{"rank", "host", "rack", "stage"};
  const StepLog& log = model.log();
  Grouping present = grouping_of(model, grouping);
  Groups groups{.kind = kinds[static_cast<std::size_t>(grouping)], .of_rank = std::move(present.of_rank)};
  for (const std::string& name : present.names) groups.all.push_back({name});
  std::vector<std::size_t> arrivals(log.ranks.size());
  if (grouping == RankGrouping::host) add_former_stays(log, groups, arrivals);
  for (std::size_t rank = 0; rank < arrivals.size(); ++rank)
    groups.all[groups.of_rank[rank]].stays.push_back({rank, arrivals[rank], log.steps});
  for (Group& group : groups.all) judge(model, group);
  // A stage's ranks are compared with each other, and the stage with the other stages.
  for (std::size_t stage = 0; grouping == RankGrouping::stage && stage < groups.all.size(); ++stage)
    groups.all[stage].factor = groups.all[stage].worst_factor = model.stage_factors[stage];
  groups.worst_first.resize(groups.all.size());
  std::iota(groups.worst_first.begin(), groups.worst_first.end(), 0);
  std::ranges::stable_sort(groups.worst_first, std::greater(), [&](std::size_t i) {
    const Group& group = groups.all[i];
    return std::pair(group.suspects > 0, group.suspects > 0 ? group.worst_factor : group.factor);
  });
  return groups;
}

}  // namespace tailbound::logs
