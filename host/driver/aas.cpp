#include <cmath>

#include "graphs/bounds.hpp"
#include "graphs/distances.hpp"
#include "host/driver/subjects.hpp"
#include "support/cells.hpp"
#include "support/format.hpp"
#include "support/lists.hpp"
#include "support/text.hpp"

namespace tailbound {
namespace {

/// What turns message times into seconds. A flag that was left out has the one value 0.
struct Pricing {
  std::vector<double> sizes;
  std::vector<double> bandwidths;
};

Pricing read_pricing(const AasRequest& request) {
  if (!request.size.empty() && request.bandwidth.empty()) {
    refuse("--size {} needs --bandwidth to give a time", printable(request.size));
  }
  return {read_list_or("--size", request.size, domains::size, -1),
          read_list_or("--bandwidth", request.bandwidth, domains::rate, 0)};
}

Row bound_columns(const graphs::Census& census, const graphs::Distances& distances, const graphs::CutFacts& cuts,
                  const graphs::Bounds& bounds) {
  std::optional<double> gap;
  if (cuts.achievable && std::isfinite(bounds.lower)) {
    gap = *cuts.achievable <= bounds.lower * (1 + 1e-12) ? 0 : *cuts.achievable / bounds.lower - 1;
  }
  return {{"endpoints", census.endpoints},
          {"switches", census.switches},
          {"links", census.links},
          {"distance_sum", distances.sum},
          {"bisection_lo", cuts.bisection_lo},
          {"bisection_hi", cuts.bisection_hi},
          {"network_bound", bounds.network},
          {"bisection_bound", bounds.bisection},
          {"cut_bound", bounds.cut},
          {"lower_bound", bounds.lower},
          {"binding", bounds.binding},
          {"achievable", gap == 0 ? Cell(bounds.lower) : cell_or_empty(cuts.achievable)},
          {"gap", cell_or_empty(gap)}};
}

Row time_columns(double size, double bandwidth, double lower_bound, std::optional<double> achievable) {
  const auto seconds = [&](std::optional<double> message_times) {
    if (!message_times || size < 0 || bandwidth == 0) return Cell();
    return Cell(std::isinf(*message_times) ? *message_times : *message_times * size / bandwidth);
  };
  return {{"size_bytes", size < 0 ? Cell() : Cell(size)},
          {"unit_Bps", bandwidth == 0 ? Cell() : Cell(bandwidth)},
          {"lower_bound_s", seconds(lower_bound)},
          {"achievable_s", seconds(achievable)}};
}

}  // namespace

Report aas(const AasRequest& request, const RunOptions& options) {
  kernels::Engine engine(options);
  Report report;
  const Pricing pricing = read_pricing(request);
  const bool sweep = driver::must_sweep(request.networks);
  const driver::Subjects subjects(
      request.networks, [&](const graphs::Formulas&) { return !sweep; }, report.warnings);
  limit_combinations("the lists together",
                     static_cast<double>(subjects.size() * pricing.sizes.size() * pricing.bandwidths.size()));
  subjects.for_each(engine, [&](const driver::Subject& subject) {
    const auto& network = subject.network;
    const graphs::Census census = subject.census();
    const graphs::Distances distances =
        network ? sweep_distances(network->collapsed.graph, engine, subject.name) : subject.formulas->distances;
    const graphs::CutFacts cuts =
        subject.formulas != nullptr ? subject.formulas->cuts : search_network(*network, engine).cuts;
    const graphs::Bounds bounds = all_to_all_bounds(
        census, distances, network ? network->cables.total_capacity() : census.links.to_double(), cuts);
    if (distances.unreachable_pairs > 0) {
      add_once(report.warnings,
               text_of("{}: some endpoints cannot reach each other, so all-to-all never ends", subject.name));
    }
    for (const double size : pricing.sizes) {
      for (const double bandwidth : pricing.bandwidths) {
        report.table.add(
            subject.inputs + bound_columns(census, distances, cuts, bounds) +
            time_columns(size, bandwidth, bounds.lower, cuts.achievable) +
            Row{{"limited_by", bounds.limit}, {"method", network ? "sweep" : "formula"}, {"evidence", "computed"}});
      }
    }
  });
  engine.account(report, "--method sweep");
  return report;
}

}  // namespace tailbound
