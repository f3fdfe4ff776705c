#include "graphs/formats/formats.hpp"
#include "host/commands/subjects.hpp"
#include "support/base/strings.hpp"
#include "support/text/atomic_file.hpp"
#include "support/text/cells.hpp"

namespace tailbound {

Report topology(const TopologyRequest& request, const RunOptions& options) {
  kernels::Engine engine(options);
  Report report;
  if (request.write.empty() && !request.to.empty()) refuse("--to {} needs --write FILE", printable(request.to));
  const graphs::FileFormat* format =
      request.write.empty() ? nullptr : &graphs::format_to_write(request.to, request.write);
  if (format != nullptr) check_writable(request.write);
  const commands::Subjects subjects(
      request.networks, [&](const graphs::Formulas&) { return format == nullptr; }, report.warnings);
  if (format != nullptr && subjects.size() > 1)
    refuse("--write {} holds one network, and the request makes {}", request.write, subjects.size());
  subjects.for_each(engine, [&](const commands::Subject& subject) {
    const graphs::Graph* graph = subject.network ? &subject.network->cables : nullptr;
    report.table.add(
        subject.inputs + Row{{"format", graph != nullptr ? graph->format : ""}} +
        commands::census_columns(subject.census) +
        Row{{"total_capacity", graph != nullptr ? Cell(graph->total_capacity()) : Cell(subject.census.links)},
            {"endpoint_capacity", subject.endpoint_capacity},
            {"unit_Bps", cell_or_empty(subject.unit_Bps())},
            {"evidence", "computed"}});
    if (format != nullptr) report.files.push_back({request.write, format->write(*graph, report.warnings)});
  });
  return report;
}

}  // namespace tailbound
