#include <map>

#include "host/collectives/link_flags.hpp"
#include "host/commands/subjects.hpp"
#include "host/stragglers/interval.hpp"
#include "host/traffic/simulation.hpp"
#include "host/training/training_step.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"

namespace tailbound {
namespace {

/// One value of a term that an engine works out, with the columns that say how.
struct Term {
  double value;
  Row columns;
  bool simulated = false;
  double kept = 1;  ///< the share of the work that is not thrown away
};

/// What --match-mfu solves for; empty without it.
std::string read_unknown(const StepRequest& request) {
  if (request.match_mfu.empty() && !request.solve.empty())
    refuse("--solve {} needs --match-mfu", printable(request.solve));
  if (request.match_mfu.empty()) return "";
  if (request.kernel_mfu.empty()) refuse("--match-mfu {} needs --kernel-mfu", printable(request.match_mfu));
  std::string unknown = choose("--solve", request.solve, {"network-slowdown", "overlap"});
  if (unknown == "network-slowdown" && !request.networks.topologies.empty())
    refuse("--topology gives the network slowdown, so --match-mfu needs --solve overlap");
  if (unknown == "network-slowdown")
    exclude_both("--match-mfu", request.match_mfu, "--network-slowdown", request.network_slowdown);
  return unknown;
}

std::vector<Settings> read_points(const StepRequest& request, const std::string& unknown,
                                  std::vector<std::string>& warnings) {
  if (!request.networks.topologies.empty())
    exclude_both("--topology", request.networks.topologies.front(), "--network-slowdown", request.network_slowdown);
  const std::string placing = request.routing + request.placement + request.networks.fail_links +
                              request.networks.fail_nodes + request.networks.trials;
  if (request.networks.topologies.empty() && !placing.empty())
    refuse("--routing, --placement, failures and --trials need --topology");
  std::vector<NumberFlag> flags = collectives::link_flags(request.link, warnings);
  flags.insert(
      flags.end(),
      {{"compute_s", "--compute", request.compute, domains::positive_duration, true},
       {"dp_bytes", "--dp-bytes", request.dp_bytes, domains::size, true},
       {"tp", "--tp", request.tp, domains::positive_count, true, 1},
       {"tp_bytes", "--tp-bytes", request.tp_bytes, domains::size},
       {"tp_bandwidth_Bps", "--tp-bandwidth", request.tp_bandwidth, domains::rate, !request.tp_bytes.empty()},
       {"pp", "--pp", request.pp, domains::positive_count, true, 1},
       {"pp_bytes", "--pp-bytes", request.pp_bytes, domains::size},
       {"dp", "--dp", request.dp, domains::positive_count, true},
       {"kernel_mfu", "--kernel-mfu", request.kernel_mfu, domains::positive_share},
       {"match_mfu", "--match-mfu", request.match_mfu, domains::positive_share},
       {"network_slowdown", "--network-slowdown", request.network_slowdown, {.low = 1}},
       {"overlap", "--overlap", unknown == "overlap" ? "" : request.overlap, domains::share, unknown != "overlap"}});
  return read_number_flags(flags);
}

double ranks_of(const Settings& point) { return point["dp"] * point["tp"] * point["pp"]; }

/// The seconds that the barrier adds, for each combination of the noise flags.
std::vector<Term> straggler_terms(BarrierRequest noise, const Settings& point, kernels::Engine& engine,
                                  std::vector<std::string>& warnings) {
  if (noise.noise.empty() && noise.sick.empty() && noise.spike.empty() && noise.sync.empty() &&
      noise.rank_spread.empty())
    return {{0, {}}};
  noise.ranks = number_text(ranks_of(point));
  noise.mean = text_of("{}", point["compute_s"]);
  std::vector<Term> terms;
  for (const stragglers::Scenario& scenario : stragglers::read_scenarios(noise, engine.seed(), warnings)) {
    const stragglers::Outcome outcome = run_scenario(scenario, engine);
    Term term{(outcome.mean() - 1) * scenario.mean_s, framed(scenario, {}), outcome.sample.has_value(),
              scenario.kept_share()};
    std::erase_if(term.columns, [](const Field& field) {
      return field.column == "ranks" || field.column == "mean_s" || field.column == "evidence";
    });
    if (outcome.sample) {
      const auto half = half_interval(scenario, outcome, warnings);
      term.columns.push_back({"straggler_lo_s", half ? Cell(term.value - *half * scenario.mean_s) : Cell()});
      term.columns.push_back({"straggler_hi_s", half ? Cell(term.value + *half * scenario.mean_s) : Cell()});
    }
    terms.push_back(term);
  }
  return terms;
}

/// The slowdown of all the data-parallel rings at once, for each network, routing and placement.
std::vector<Term> slowdown_terms(const StepRequest& request, const commands::Subjects& subjects, const Settings& point,
                                 kernels::Engine& engine, std::vector<std::string>& warnings) {
  const std::vector<traffic::Policy> policies = traffic::read_policies(request.routing, request.placement);
  std::vector<Term> terms;
  subjects.for_each(engine, [&](const commands::Subject& subject) {
    for (const traffic::Policy& policy : policies) {
      const traffic::Fabric fabric(*subject.network, policy, ranks_of(point), subject.stream, subject.name);
      const traffic::Pattern rings = traffic::rings(fabric.ranks(), static_cast<std::uint32_t>(point["dp"]),
                                                    static_cast<std::uint32_t>(point["tp"]), 1);
      const traffic::Result result = simulate_flows(fabric, rings, 1, false, engine);
      if (const double capacity = result.ideal_s > 0 ? rings.bytes / result.ideal_s : 1;
          std::abs(capacity - 1) > 1e-9) {
        add_once(warnings, text_of("{}: network_slowdown is measured against all of an endpoint's links, so "
                                   "--bandwidth must be their sum, which is {:.6g} times that of a link of capacity 1",
                                   subject.name, capacity));
      }
      terms.push_back(
          {result.ideal_s > 0 ? result.time_s / result.ideal_s : 1, subject.inputs + policy.columns(), true});
    }
  });
  return terms;
}

Row step_columns(const Settings& point, const std::string& unknown, double slowdown, const Term& straggler) {
  const collectives::Link link = collectives::link_of(point);
  const collectives::AlphaBetaCost ring = collectives::ring_allreduce(point["dp"]);
  training::TrainingStep step{
      .compute_s = point["compute_s"],
      .overlap = point.find("overlap").value_or(1),
      .fixed_s =
          ring.latency_term_s(link) + point.find("tp_bytes").value_or(0) / point.find("tp_bandwidth_Bps").value_or(1),
      .wire_s = ring.wire_term_s(link, point["dp_bytes"]) + point.find("pp_bytes").value_or(0) / link.bandwidth_Bps,
      .slowdown = slowdown,
      .straggler_s = straggler.value};
  const double useful_s = step.compute_s * straggler.kept;
  if (!unknown.empty()) {
    const double work_s = useful_s * point["kernel_mfu"];
    const auto value = unknown == "overlap" ? step.overlap_for(work_s / point["match_mfu"])
                                            : step.slowdown_for(work_s / point["match_mfu"]);
    if (!value) {
      refuse("--match-mfu {}: no {} gives that at {} ranks; {} gives an MFU of {:.4g}", number_text(point["match_mfu"]),
             unknown, number_text(ranks_of(point)), unknown == "overlap" ? "an overlap of 1" : "a slowdown of 1",
             work_s / step.step_s());
    }
    (unknown == "overlap" ? step.overlap : step.slowdown) = *value;
  }
  const double relative = useful_s / step.step_s();
  return {{"network_slowdown", step.slowdown},
          {"overlap", step.overlap},
          {"comm_s", step.comm_s()},
          {"exposed_s", step.exposed_s()},
          {"straggler_s", step.straggler_s},
          {"step_s", step.step_s()},
          {"relative_mfu", relative},
          {"mfu", point.find("kernel_mfu") ? Cell(relative * point["kernel_mfu"]) : Cell()}};
}

}  // namespace

Report step(const StepRequest& request, const RunOptions& options) {
  kernels::Engine engine(options);
  Report report;
  const std::string unknown = read_unknown(request);
  const std::vector<Settings> points = read_points(request, unknown, report.warnings);
  std::optional<commands::Subjects> subjects;
  if (!request.networks.topologies.empty())
    subjects.emplace(
        request.networks, [](const graphs::Formulas&) { return false; }, report.warnings);
  std::map<std::vector<double>, std::vector<Term>> stragglers;
  std::map<std::vector<double>, std::vector<Term>> slowdowns;
  for (const Settings& point : points) {
    if (ranks_of(point) > largest_count)
      refuse("--dp, --tp and --pp make {} ranks, and the limit is {}", number_text(ranks_of(point)),
             number_text(largest_count));
    auto& own_stragglers = stragglers[{ranks_of(point), point["compute_s"]}];
    if (own_stragglers.empty()) own_stragglers = straggler_terms(request.noise, point, engine, report.warnings);
    auto& own_slowdowns = slowdowns[{point["dp"], point["tp"], point["pp"]}];
    if (!subjects) own_slowdowns = {{point.find("network_slowdown").value_or(1), {}}};
    if (own_slowdowns.empty()) own_slowdowns = slowdown_terms(request, *subjects, point, engine, report.warnings);
    limit_combinations("the lists together",
                       static_cast<double>(points.size() * own_stragglers.size() * own_slowdowns.size()));
    for (const Term& straggler : own_stragglers) {
      for (const Term& slowdown : own_slowdowns) {
        report.table.add(Row{{"ranks", ranks_of(point)}} + point.columns() + straggler.columns + slowdown.columns +
                         step_columns(point, unknown, slowdown.value, straggler) +
                         Row{{"evidence", straggler.simulated || slowdown.simulated ? "simulated" : "computed"}});
      }
    }
  }
  engine.account(report, "a noise flag with --steps");
  return report;
}

}  // namespace tailbound
