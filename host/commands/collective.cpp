#include <algorithm>
#include <cmath>

#include "host/collectives/link_flags.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"

namespace tailbound {
namespace {

using collectives::Algorithm;
using collectives::AlphaBetaCost;

std::vector<const Algorithm*> read_algorithms(const char* flag, const std::string& names,
                                              const collectives::Operation& operation) {
  std::vector<const Algorithm*> chosen;
  for (const std::string_view name : split(names, ',')) {
    if (!name.empty())
      chosen.push_back(&choose_entry(text_of("{} of {}", flag, operation.name), name, operation.algorithms));
  }
  for (std::size_t i = 0; names.empty() && i < operation.algorithms.size(); ++i)
    chosen.push_back(&operation.algorithms[i]);
  if (chosen.empty()) refuse("{}: {} names no algorithm", flag, in_quotes(names));
  return chosen;
}

/// The size at which two bills are equal, if there is one above 0.
Cell tie_bytes(const AlphaBetaCost& a, const AlphaBetaCost& b, const collectives::Link& link) {
  const double bytes = (a.rounds - b.rounds) * link.latency_s * link.bandwidth_Bps / (b.sizes - a.sizes);
  return std::isfinite(bytes) && bytes > 0 ? Cell(bytes) : Cell();
}

std::string regime_of(double latency_term_s, double wire_term_s) {
  if (latency_term_s == 0 && wire_term_s == 0) return "";
  if (wire_term_s < latency_term_s / 2) return "latency-bound";
  return wire_term_s > 2 * latency_term_s ? "bandwidth-bound" : "balanced";
}

std::vector<Row> cost_rows(const collectives::Operation& operation, const std::vector<const Algorithm*>& algorithms,
                           const Settings& point, bool only_best) {
  const double ranks = point["ranks"];
  const double blocks = operation.whole_buffer ? 1 : ranks;
  const double size = point.find("size_bytes") ? point["size_bytes"] : point["total_bytes"] / blocks;
  const collectives::Link link = collectives::link_of(point);
  const auto time_s = [&](const Algorithm* algorithm) {
    return ranks == 1 ? 0 : algorithm->bill(ranks).time_s(link, size);
  };
  const Algorithm* best = std::ranges::min(algorithms, [&](const Algorithm* a, const Algorithm* b) {
    if (std::abs(time_s(a) - time_s(b)) > 1e-12 * time_s(a)) return time_s(a) < time_s(b);
    return std::pair(a->bill(ranks).rounds, a) < std::pair(b->bill(ranks).rounds, b);
  });
  std::vector<Row> rows;
  for (const Algorithm* algorithm : only_best ? std::vector{best} : algorithms) {
    const AlphaBetaCost bill = ranks == 1 ? AlphaBetaCost() : algorithm->bill(ranks);
    const double time = time_s(algorithm);
    const double bus_bytes =
        size * blocks * (operation.bus_passes == 0 ? 1 : operation.bus_passes * (ranks - 1) / ranks);
    rows.push_back({{"collective", operation.name},
                    {"algorithm", algorithm->name},
                    {"ranks", ranks},
                    {"size_bytes", size},
                    {"total_bytes", size * blocks},
                    {"latency_s", link.latency_s},
                    {"bandwidth_Bps", link.bandwidth_Bps},
                    {"latency_term_s", bill.latency_term_s(link)},
                    {"wire_term_s", bill.wire_term_s(link, size)},
                    {"time_s", time},
                    {"busbw_Bps", time > 0 ? Cell(bus_bytes / time) : Cell()},
                    {"vs_best", time > 0 ? time / time_s(best) : 1},
                    {"regime", regime_of(bill.latency_term_s(link), bill.wire_term_s(link, size))},
                    {"crossover_bytes",
                     bill.sizes > 0 ? Cell(bill.latency_term_s(link) * link.bandwidth_Bps / bill.sizes) : Cell()}});
  }
  return rows;
}

}  // namespace

Report collective(const CollectiveRequest& request) {
  if (request.op.empty()) refuse("an operation is missing; try allreduce");
  std::string name = request.op;
  std::ranges::replace(name, '_', '-');
  const collectives::Operation& operation = choose_entry("the operation", name, collectives::operations());
  exclude_both("--size", request.size, "--total-size", request.total_size);
  exclude_both("--tie", request.tie, "--algorithm", request.algorithm);
  const bool tie = !request.tie.empty();
  const auto algorithms = read_algorithms(tie ? "--tie" : "--algorithm", request.tie + request.algorithm, operation);
  if (tie && algorithms.size() != 2)
    refuse("--tie {}: give two algorithms, with a comma between", in_quotes(request.tie));

  Report report;
  std::vector<NumberFlag> flags = collectives::link_flags(request.link, report.warnings);
  flags.push_back({"ranks", "--ranks", request.ranks, domains::positive_count, true,
                   operation.name == "send" ? std::optional(2.0) : std::nullopt});
  flags.push_back({"size_bytes", "--size", request.size, domains::size, !tie && request.total_size.empty()});
  flags.push_back({"total_bytes", "--total-size", request.total_size, domains::size});
  for (const Settings& point : read_number_flags(flags)) {
    Row last{{"evidence", "computed"}};
    if (tie)
      last.insert(last.begin(),
                  {"tie_bytes", tie_bytes(algorithms[0]->bill(point["ranks"]), algorithms[1]->bill(point["ranks"]),
                                          collectives::link_of(point))});
    if (request.size.empty() && request.total_size.empty()) {
      report.table.add(
          Row{{"collective", operation.name}, {"algorithm", algorithms[0]->name}, {"versus", algorithms[1]->name}} +
          point.columns() + last);
      continue;
    }
    for (const Row& row : cost_rows(operation, algorithms, point, request.best)) report.table.add(row + last);
  }
  return report;
}

}  // namespace tailbound
