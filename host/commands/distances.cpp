

#include "host/commands/subjects.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"

namespace tailbound {
namespace {

Row distance_summary(const graphs::Census& census, const graphs::Distances& distances) {
  const Integer pairs = census.endpoints * (census.endpoints - 1) - distances.unreachable_pairs;
  return commands::census_columns(census) +
         Row{{"diameter", distances.diameter},
             {"distance_sum", distances.sum},
             {"mean_distance", pairs == 0 ? Cell() : Cell(distances.sum.to_double() / pairs.to_double())},
             {"unreachable_pairs", distances.unreachable_pairs}};
}

}  // namespace

Report distances(const DistancesRequest& request, const RunOptions& options) {
  const Networks& n = request.networks;
  kernels::Engine engine(options, spelled_out(request.histogram ? "distances --histogram" : "distances",
                                              {{"", n.topologies},
                                               {"--fail-links", {n.fail_links}},
                                               {"--fail-nodes", {n.fail_nodes}},
                                               {"--trials", {n.trials}},
                                               {"--method", {n.method}},
                                               {"--from", {n.from}},
                                               {"--remove", {n.remove}},
                                               {"--endpoints", {n.endpoints}}}));
  Report report;
  const bool sweep = commands::must_sweep(request.networks);
  const auto suffices = [&](const graphs::Formulas& formulas) {
    return !sweep && (!request.histogram || formulas.pairs);
  };
  commands::Subjects(request.networks, suffices, report.warnings)
      .for_each(engine, [&](const commands::Subject& subject) {
        auto [found, method] = subject.distances(sweep, request.histogram, engine);
        const Row provenance{{"method", method}, {"evidence", "computed"}};
        if (!request.histogram)
          return report.table.add(subject.inputs + distance_summary(subject.census, found) + provenance);
        found.pairs.resize(std::max<std::size_t>(found.pairs.size(), 1));
        for (std::size_t i = 0; i < found.pairs.size(); ++i) {
          report.table.add(subject.inputs + Row{{"distance", i + 1}, {"pairs", found.pairs[i]}} + provenance);
        }
      });
  engine.account(report, "--method sweep");
  return report;
}

}  // namespace tailbound
