#include "host/logs/layout.hpp"

#include <algorithm>
#include <numeric>

#include "support/base/format.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/text/units.hpp"

namespace tailbound::logs {
namespace {

Grouping grouped(const std::vector<std::string>& name_of_rank) {
  if (std::ranges::all_of(name_of_rank, &std::string::empty)) return {};
  NameIndex names;
  Grouping grouping;
  for (const std::string& name : name_of_rank) grouping.of_rank.push_back(names.add(name));
  grouping.names = names.take_names();
  return grouping;
}

/// Each rank's number in its job, from 0.
std::vector<std::int64_t> numbers_of(const StepLog& log, Warnings& warnings) {
  std::vector<std::int64_t> numbers(log.ranks.size());
  std::iota(numbers.begin(), numbers.end(), 0);
  const auto unnumbered =
      std::ranges::find_if_not(log.ranks, [](const std::string& name) { return is_digits(name) && name.size() < 16; });
  if (unnumbered != log.ranks.end()) {
    warnings.add("layout-assumed",
                 text_of("{}: ranks such as {} have no number, so they are laid out in the log's order", log.name,
                         in_quotes(*unnumbered)));
    return numbers;
  }
  std::ranges::transform(log.ranks, numbers.begin(), [](const std::string& name) { return std::stoll(name); });
  const auto [least, most] = std::ranges::minmax(numbers);
  if (least == 1 && most == std::ssize(numbers) && log.job_ranks <= numbers.size()) {
    warnings.add("layout-assumed", text_of("{}: its ranks are taken to be numbered from 1", log.name));
    for (std::int64_t& number : numbers) --number;
  }
  return numbers;
}

Grouping runs_of(const std::vector<std::int64_t>& numbers, std::int64_t length) {
  std::vector<std::string> names(numbers.size());
  std::ranges::transform(numbers, names.begin(), [&](std::int64_t number) { return std::to_string(number / length); });
  return grouped(names);
}

/// A log may have only some ranks, such as the first of each tensor-parallel group.
std::int64_t job_ranks_of(const StepLog& log, const std::vector<std::int64_t>& numbers, const JobLayout& given,
                          Warnings& warnings) {
  const std::int64_t replica = given.tp.value_or(1) * given.pp.value_or(1);
  const std::int64_t seen = std::max(std::ranges::max(numbers) + 1, static_cast<std::int64_t>(log.job_ranks));
  const bool certain = seen == std::ssize(numbers) || seen == static_cast<std::int64_t>(log.job_ranks);
  if (certain && seen % replica != 0) {
    refuse("{}{}{}: the {} ranks of {} are no multiple of {}", given.tp ? text_of("`tp={}`", *given.tp) : "",
           given.tp && given.pp ? " and " : "", given.pp ? text_of("`pp={}`", *given.pp) : "", seen, log.name, replica);
  }
  const std::int64_t ranks = (seen + replica - 1) / replica * replica;
  if (!certain && given.pp)
    warnings.add("layout-assumed",
                 text_of("{}: it has {} ranks of a job that is taken to have {}", log.name, numbers.size(), ranks));
  const std::int64_t stage = ranks / given.pp.value_or(1);
  const std::int64_t node = given.ranks_per_node.value_or(1);
  if (certain && given.pp > 1 && stage % node != 0 && node % stage != 0) {
    warnings.add("layout-assumed", text_of("{}: its {} ranks make stages of {}, which cut through nodes of {}; if the "
                                           "job's last ranks are missing from the log, the stages are wrong",
                                           log.name, ranks, stage, node));
  }
  return ranks;
}

}  // namespace

std::vector<std::vector<std::size_t>> Grouping::members(std::size_t ranks) const {
  std::vector<std::vector<std::size_t>> all(std::max<std::size_t>(names.size(), 1));
  for (std::size_t rank = 0; rank < ranks; ++rank) all[group_of(rank)].push_back(rank);
  return all;
}

Layout layout_of(const StepLog& log, const JobLayout& given, Warnings& warnings) {
  constexpr Domain sizes{Unit::count, 1, 1e9};
  check_field("tp", given.tp, sizes);
  check_field("pp", given.pp, sizes);
  check_field("ranks_per_node", given.ranks_per_node, sizes);
  check_field("ranks_per_rack", given.ranks_per_rack, sizes);
  Layout layout{.hosts = grouped(log.hosts), .racks = grouped(log.racks), .stages = grouped(log.stages)};
  if (log.ranks.size() < log.job_ranks) {
    warnings.add("ranks-missing", text_of("{}: it has {} of the job's {} ranks, and says nothing of the others",
                                          log.name, log.ranks.size(), log.job_ranks));
  }
  if (!given.tp && !given.pp && !given.ranks_per_node && !given.ranks_per_rack) return layout;
  const std::vector<std::int64_t> numbers = numbers_of(log, warnings);
  const std::int64_t ranks = job_ranks_of(log, numbers, given, warnings);
  if (given.pp) layout.stages = runs_of(numbers, ranks / *given.pp);
  if (given.ranks_per_rack) layout.racks = runs_of(numbers, *given.ranks_per_rack);
  if (given.ranks_per_node && !layout.hosts.empty())
    warnings.add("unused-parameter", text_of("`ranks_per_node` is not used, because {} names its hosts", log.name));
  if (given.ranks_per_node && layout.hosts.empty()) layout.hosts = runs_of(numbers, *given.ranks_per_node);
  return layout;
}

}  // namespace tailbound::logs
