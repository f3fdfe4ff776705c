#include "host/traffic/pattern.hpp"

#include <algorithm>
#include <map>
#include <memory>
#include <numeric>
#include <set>

#include "host/collectives/algorithms.hpp"
#include "kernels/random/shuffle.hpp"
#include "support/base/name_index.hpp"
#include "support/base/strings.hpp"
#include "support/text/columns.hpp"

namespace tailbound::traffic {
namespace {

/// Finds the ranks that a table names.
class RankNames {
 public:
  RankNames(const graphs::Graph& graph, std::uint32_t ranks) : ranks_(ranks) {
    for (graphs::Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
      if (graph.roles[vertex] != graphs::Role::endpoint) continue;
      const auto rank = static_cast<std::uint32_t>(names_.names().size());
      names_.add(graph.name(vertex));
      numbers_are_names_ = numbers_are_names_ || parse_number(graph.name(vertex)).has_value();
      for (const std::string& alias : graph.aliases(vertex)) {
        if (!alias.empty()) by_alias_[alias].insert(rank);
      }
    }
  }

  /// Refuses, with the file and line, a name that is no rank's or that several share.
  [[nodiscard]] std::uint32_t find(std::string_view name, const TextFile& file, std::size_t line) const {
    std::optional<double> rank = names_.find(name);
    if (!rank && !numbers_are_names_) rank = parse_number(name);
    if (const auto labelled = by_alias_.find(name); !rank && labelled != by_alias_.end()) {
      if (labelled->second.size() > 1)
        file.fault(line, "{} fits {} endpoints; give one's whole label or its name", in_quotes(name),
                   labelled->second.size());
      rank = *labelled->second.begin();
    }
    if (!rank || *rank < 0 || *rank >= ranks_ || *rank != std::floor(*rank))
      file.fault(line, "{} is not one of the {} endpoints", in_quotes(name), ranks_);
    return static_cast<std::uint32_t>(*rank);
  }

 private:
  std::uint32_t ranks_;
  NameIndex names_;
  bool numbers_are_names_ = false;  // if any name is a number, no number stands for a rank
  std::map<std::string, std::set<std::uint32_t>, std::less<>> by_alias_;
};

}  // namespace

Pattern listed(std::vector<Flow> given) {
  std::ranges::stable_sort(given, {}, &Flow::destination);
  const auto all = std::make_shared<const std::vector<Flow>>(std::move(given));
  const Flow first = all->empty() ? Flow{} : all->front();
  return {.count = static_cast<double>(all->size()),
          .into =
              [all](std::uint32_t destination, std::vector<Flow>& flows) {
                flows.insert(flows.end(), std::ranges::lower_bound(*all, destination, {}, &Flow::destination),
                             std::ranges::upper_bound(*all, destination, {}, &Flow::destination));
              },
          .equal = std::ranges::all_of(
              *all, [&](const Flow& flow) { return flow.bytes == first.bytes && flow.start_s == first.start_s; }),
          .bytes = first.bytes,
          .start_s = first.start_s};
}

Pattern all_to_all(std::uint32_t ranks, double size) {
  return {.count = ranks * (ranks - 1.0),
          .into =
              [=](std::uint32_t destination, std::vector<Flow>& flows) {
                for (std::uint32_t source = 0; source < ranks; ++source) {
                  if (source != destination) flows.push_back({source * ranks + destination, source, destination, size});
                }
              },
          .bytes = size};
}

Pattern rings(std::uint32_t ranks, std::uint32_t length, std::uint32_t stride, double size) {
  const collectives::AlphaBetaCost bill = collectives::ring_allreduce(length);
  std::vector<Flow> flows;
  for (std::uint32_t rank = 0; rank < ranks && length > 1; ++rank) {
    flows.push_back({rank, rank, rank / stride % length == length - 1 ? rank - (length - 1) * stride : rank + stride,
                     bill.sizes * size});
  }
  Pattern pattern = listed(std::move(flows));
  pattern.latencies = bill.rounds;
  return pattern;
}

Pattern permutation(std::uint32_t ranks, double size, kernels::RandomStream stream) {
  std::vector<std::uint32_t> targets(ranks);
  std::iota(targets.begin(), targets.end(), 0);
  std::vector<Flow> flows;
  // One shuffle in e leaves no rank in its place.
  for (std::uint64_t attempt = 0; ranks > 1 && flows.size() < ranks; ++attempt) {
    kernels::shuffle_front(targets, ranks, {stream.seed, stream.step + (attempt << 32)}, kernels::Purpose::permutation);
    flows.clear();
    for (std::uint32_t rank = 0; rank < ranks && targets[rank] != rank; ++rank)
      flows.push_back({rank, rank, targets[rank], size});
  }
  return listed(std::move(flows));
}

Pattern read_pattern(const TextFile& file, const graphs::Graph& graph, std::uint32_t ranks,
                     std::vector<std::string>& warnings) {
  const RankNames names(graph, ranks);
  TableReader table(file, warnings);
  ColumnFinder finder(table);
  const bool bare = !table.has_header() && table.columns().size() >= 3;
  const std::size_t source = bare ? 0 : finder.require({"source", {"source", "src", "from", "sender"}});
  const std::size_t destination =
      bare ? 1 : finder.require({"destination", {"destination", "dst", "dest", "to", "target", "receiver"}});
  const std::size_t bytes = bare ? 2 : finder.require({"size", {"bytes", "size"}, "", "", Unit::bytes});
  const auto start = bare && table.columns().size() > 3
                         ? 3
                         : finder.find({"start", {"start", "starttime", "begin", "time"}, "", "", Unit::seconds});
  const auto rank_in = [&](std::size_t column) { return names.find(table.label(column), file, table.line()); };
  std::vector<Flow> flows;
  while (table.next()) {
    const Flow flow{static_cast<std::uint32_t>(flows.size()), rank_in(source), rank_in(destination),
                    table.required(bytes, Unit::bytes), start ? table.quantity(*start, Unit::seconds).value_or(0) : 0};
    if (flow.source == flow.destination)
      add_once(warnings, file.name + ": dropped the flows from an endpoint to itself");
    if (flow.source != flow.destination) flows.push_back(flow);
  }
  if (flows.empty()) refuse("{}: the table has no flows", file.name);
  if (const double first_s = std::ranges::min(flows, {}, &Flow::start_s).start_s; first_s > 0) {
    add_once(warnings,
             text_of("{}: its first flow starts at {} s, and time_s counts from 0", file.name, number_text(first_s)));
  }
  return listed(std::move(flows));
}

}  // namespace tailbound::traffic
