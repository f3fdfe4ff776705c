#include "tailbound/flows.hpp"

#include <unistd.h>

#include "graphs/bounds/bounds.hpp"
#include "graphs/distances/distances.hpp"
#include "graphs/names.hpp"
#include "host/commands/subjects.hpp"
#include "host/traffic/simulation.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"
#include "support/text/spec.hpp"

namespace tailbound {
namespace {

using commands::Subject;

/// A named pattern, or a file of flows.
struct PatternSource {
  std::string name;
  std::optional<TextFile> file;

  [[nodiscard]] traffic::Pattern make(const traffic::Fabric& fabric, double size,
                                      std::vector<std::string>& warnings) const {
    if (file) return traffic::read_pattern(*file, fabric.network.cables, fabric.ranks(), warnings);
    if (name == "alltoall") return traffic::all_to_all(fabric.ranks(), size);
    return name == "permutation" ? traffic::permutation(fabric.ranks(), size, fabric.stream)
                                 : traffic::rings(fabric.ranks(), fabric.ranks(), 1, size);
  }
};

PatternSource read_pattern_source(const FlowsRequest& request) {
  const std::vector<std::string> names{"alltoall", "ring-allreduce", "permutation"};
  const std::string& text = request.pattern;
  if (text.empty()) refuse("--pattern is missing: alltoall, ring-allreduce, permutation or a file");
  const bool path = text == "-" || text.find_first_of("./") != std::string::npos || access(text.c_str(), F_OK) == 0;
  if (!path || std::ranges::find(names, text) != names.end())
    return {choose("--pattern (or a file)", text, names), std::nullopt};
  exclude_both("--pattern", text, "--size", request.size);
  TextFile file = read_text_file(text);
  return {file.name, std::move(file)};
}

/// The lower bound of all-to-all among the placed ranks, in message times. It keeps the last one, as trials often
/// repeat it.
class JobBound {
 public:
  double of(const Subject& subject, const traffic::Fabric& fabric, kernels::Engine& engine) {
    const bool whole = subject.census.endpoints == fabric.ranks();
    if (whole && subject.formulas != nullptr) {
      return all_to_all_bounds(subject.census, subject.formulas->distances, subject.census.links.to_double(),
                               subject.formulas->cuts)
          .lower;
    }
    graphs::Graph job = subject.network->cables;
    choose_endpoints(job, fabric.hosts, "--ranks");
    if (last_ && job.roles == last_->cables.roles && job.links == last_->cables.links) return bound_;
    const graphs::WeightedGraph& graph = last_.emplace(std::move(job)).collapsed.graph;
    const graphs::CutFacts cuts = search_network(*last_, whole ? subject.symmetry : std::nullopt, false, engine).cuts;
    return bound_ = all_to_all_bounds(take_census(last_->cables, graph), sweep_distances(graph, engine, subject.name),
                                      last_->cables.total_capacity(), cuts)
                        .lower;
  }

 private:
  std::optional<graphs::BuiltNetwork> last_;
  double bound_ = 0;
};

/// The seconds for which each cable's busier direction is needed.
std::vector<double> busy_seconds(const traffic::Fabric& fabric, const traffic::Result& result, double bandwidth_Bps) {
  std::vector<double> seconds;
  for (std::uint32_t link = 0; link < result.link_bytes.size(); link += 2) {
    seconds.push_back(std::max(result.link_bytes[link], result.link_bytes[link + 1]) /
                      (fabric.capacity(link) * bandwidth_Bps));
  }
  return seconds;
}

}  // namespace

Report flows(const FlowsRequest& request, const RunOptions& options) {
  kernels::Engine engine(options);
  Report report;
  const bool events = choose("--method", request.networks.method, {"auto", "events"}) == "events";
  const PatternSource source = read_pattern_source(request);
  const std::vector<traffic::Policy> policies = traffic::read_policies(request.routing, request.placement);
  const std::vector<Settings> points =
      read_number_flags({{"ranks", "--ranks", request.ranks, domains::positive_count},
                         {"size_bytes", "--size", request.size, domains::size, !source.file},
                         {"bandwidth_Bps", "--bandwidth", request.bandwidth, domains::rate},
                         {"latency_s", "--latency", request.latency, domains::duration, true, 0}});
  commands::SideTable links_file(request.links_out);
  const commands::Subjects subjects(
      request.networks, [](const graphs::Formulas&) { return false; }, report.warnings);
  const std::size_t rows = subjects.size() * policies.size() * points.size();
  limit_combinations("the lists together", static_cast<double>(rows));
  JobBound bound;
  const auto add_row = [&](const Subject& subject, const traffic::Policy& policy, const Settings& point) {
    const auto bandwidth = point.find("bandwidth_Bps") ? point.find("bandwidth_Bps") : subject.unit_Bps();
    if (!bandwidth) refuse("--bandwidth is missing, and {} gives no link speeds", subject.name);
    const traffic::Fabric fabric(*subject.network, policy,
                                 point.find("ranks").value_or(subject.census.endpoints.to_double()), subject.stream,
                                 subject.name);
    const traffic::Pattern pattern = source.make(fabric, point.find("size_bytes").value_or(0), report.warnings);
    const traffic::Result result = simulate_flows(fabric, pattern, *bandwidth, events, engine);
    const double latency_s = pattern.count == 0 ? 0 : pattern.latencies * point["latency_s"];
    const Row which = subject.inputs + Row{{"pattern", source.name}} + policy.columns() +
                      Row{{"ranks", fabric.ranks()}} + point.columns() + Row{{"bandwidth_Bps", *bandwidth}};
    const double time_s = result.time_s + latency_s;
    const double ideal_s = result.ideal_s + latency_s;
    Row row = which + Row{{"flows", pattern.count},
                          {"time_s", time_s},
                          {"ideal_s", ideal_s},
                          {"slowdown", ideal_s > 0 ? Cell(time_s / ideal_s) : Cell()}};
    if (!source.file && source.name == "alltoall")
      row.push_back({"lower_bound_s", bound.of(subject, fabric, engine) * pattern.bytes / *bandwidth});
    report.table.add(row + Row{{"method", pattern.equal && !events ? "loads" : "events"}, {"evidence", "simulated"}});
    if (links_file.wanted())
      commands::list_links(subject.network->cables, busy_seconds(fabric, result, *bandwidth), rows > 1 ? which : Row(),
                           links_file.table);
  };
  subjects.for_each(engine, [&](const Subject& subject) {
    for (const traffic::Policy& policy : policies) {
      for (const Settings& point : points) add_row(subject, policy, point);
    }
  });
  links_file.attach(report);
  engine.account(report, "the bound of --pattern alltoall");
  return report;
}

}  // namespace tailbound
