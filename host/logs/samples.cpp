#include "host/logs/samples.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"
#include "support/text/units.hpp"

namespace tailbound::logs {
namespace {

constexpr std::size_t unused = ~std::size_t{0};

/// Each label's place among those `used`, counted after the first `skipped`. Returns how many there are.
std::size_t place_labels(const std::vector<std::string>& labels, std::vector<std::size_t>& used, std::size_t skipped) {
  std::vector<std::pair<double, std::size_t>> order;
  bool numbered = true;
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (used[i] == unused) continue;
    const auto number = parse_number(labels[i]);
    numbered = numbered && number;
    order.emplace_back(number.value_or(0), i);
  }
  if (numbered) std::ranges::sort(order);
  for (std::size_t i = 0; i < order.size(); ++i) used[order[i].second] = i < skipped ? unused : i - skipped;
  return order.size() - std::min(skipped, order.size());
}

}  // namespace

void merge_spellings(Samples& samples) {
  const std::vector<std::string>& names = samples.ranks.names();
  std::vector<std::uint32_t> first_spelling;  // by rank
  std::map<std::string_view, std::uint32_t> by_number;
  for (const std::string_view name : names) {
    const std::size_t zeros = is_digits(name) ? std::min(name.find_first_not_of('0'), name.size() - 1) : 0;
    first_spelling.push_back(by_number.try_emplace(name.substr(zeros), first_spelling.size()).first->second);
  }
  if (by_number.size() == names.size()) return;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> spelling_in_step;
  for (const Samples::Sample& sample : samples.all) {
    if (spelling_in_step.try_emplace({sample.step, first_spelling[sample.rank]}, sample.rank).first->second !=
        sample.rank)
      return;
  }
  for (Samples::Sample& sample : samples.all) sample.rank = first_spelling[sample.rank];
}

StepLog arrange(const Samples& samples, std::size_t skip_steps, Warnings& warnings) {
  StepLog log{.name = samples.files.front() +
                      (samples.files.size() > 1 ? text_of(" and {} more", samples.files.size() - 1) : "")};
  if (samples.all.empty()) refuse("{}: the log has no times", log.name);
  std::vector<std::size_t> steps(samples.steps.names().size(), unused);
  std::vector<std::size_t> ranks(samples.ranks.names().size(), unused);
  for (const auto& sample : samples.all) steps[sample.step] = 0;
  log.steps = place_labels(samples.steps.names(), steps, skip_steps);
  if (log.steps == 0) refuse("`skip_steps={}`: {} has no more steps than that", skip_steps, log.name);
  for (const auto& sample : samples.all) {
    if (steps[sample.step] != unused) ranks[sample.rank] = 0;
  }
  log.ranks.resize(place_labels(samples.ranks.names(), ranks, 0));
  if (!samples.hosts.empty()) log.hosts.resize(log.ranks.size());
  for (std::size_t rank = 0; rank < ranks.size(); ++rank) {
    if (ranks[rank] == unused) continue;
    log.ranks[ranks[rank]] = samples.ranks.names()[rank];
    if (rank < samples.hosts.size()) log.hosts[ranks[rank]] = samples.hosts[rank];
  }

  const double cells = static_cast<double>(log.steps) * static_cast<double>(log.ranks.size());
  if (cells > most_cells || cells > 1e6 + 100 * static_cast<double>(samples.all.size())) {
    refuse("{}: its {} times lie in {} steps of {} ranks; a log takes up to {} cells, of which 1% or more are filled",
           log.name, samples.all.size(), log.steps, log.ranks.size(), number_text(most_cells));
  }
  require_memory(log.name, 32 * cells);
  log.times_s.assign(log.steps * log.ranks.size(), std::numeric_limits<double>::quiet_NaN());
  std::size_t repeats = 0;
  for (const auto& sample : samples.all) {
    if (steps[sample.step] == unused) continue;
    double& cell = log.times_s[steps[sample.step] * log.ranks.size() + ranks[sample.rank]];
    if (!std::isnan(cell) && cell != sample.time_s) {
      refuse("{}:{}: step {} of rank {} is given again, with another time", samples.files[sample.file], sample.line,
             in_quotes(samples.steps.names()[sample.step]), in_quotes(samples.ranks.names()[sample.rank]));
    }
    repeats += std::isnan(cell) ? 0 : 1;
    cell = sample.time_s;
  }
  if (repeats > 0)
    warnings.add("dropped-rows",
                 text_of("{}: dropped {}", log.name, counted(static_cast<double>(repeats), "repeated row")));
  return log;
}

}  // namespace tailbound::logs
