#include "tailbound/machine.hpp"

#include <cmath>

#include "graphs/built_network.hpp"
#include "graphs/damage.hpp"
#include "graphs/distances/distances.hpp"
#include "graphs/topology.hpp"
#include "host/stragglers/outcome.hpp"
#include "kernels/backends/reference.hpp"
#include "kernels/backends/registry.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/cells.hpp"

namespace tailbound {
namespace {

struct Verdict {
  bool passed;
  std::string detail;
};

struct Check {
  std::string name;
  std::function<Verdict(kernels::Engine& engine)> run;
};

kernels::Engine reference_engine(const kernels::Engine& like) {
  return {RunOptions{.seed = like.seed()}, kernels::make_reference_backend()};
}

Table barrier_rows(const BarrierRequest& request, kernels::Engine& engine) {
  std::vector<std::string> warnings;
  Table table;
  for (const stragglers::Scenario& scenario : stragglers::read_scenarios(request, engine.seed(), warnings)) {
    table.add(summary_columns(scenario, run_scenario(scenario, engine), warnings));
  }
  return table;
}

Check same_as_definition(const std::string& name, const BarrierRequest& request) {
  return {name + " equals the scalar definition", [request](kernels::Engine& engine) {
            kernels::Engine reference = reference_engine(engine);
            const Table got = barrier_rows(request, engine);
            const Table expected = barrier_rows(request, reference);
            const std::size_t last = got.size() - 1;
            return Verdict{
                render(got, Format::csv) == render(expected, Format::csv),
                text_of("mean {} and {}", got.text(last, "step_mean_s"), expected.text(last, "step_mean_s"))};
          }};
}

Check near_exact(const std::string& name, const BarrierRequest& request) {
  return {name + " meets the exact mean", [request](kernels::Engine& engine) {
            const Table row = barrier_rows(request, engine);
            const double standard_error = (row.number(0, "step_mean_hi_s") - row.number(0, "step_mean_s")) / 1.96;
            const double errors = (row.number(0, "step_mean_s") - row.number(0, "exact_mean_s")) / standard_error;
            return Verdict{std::abs(errors) < 5, text_of("{:+.2f} standard errors", errors)};
          }};
}

/// Against the formula of an undamaged network, or else against one plain search from each source.
Check sweep_check(const std::string& spec, double failing_share) {
  return {text_of("sweep of {}{} equals {}", failing_share > 0 ? "a damaged " : "", spec,
                  failing_share > 0 ? "plain searches" : "the formula"),
          [=](kernels::Engine& engine) {
            std::vector<std::string> warnings;
            const graphs::Topology topology = graphs::read_topologies(spec, warnings).front();
            graphs::Graph graph = topology.build({});
            fail_at_random(graph, {.links = {failing_share, true}}, {engine.seed(), 0}, spec);
            const graphs::BuiltNetwork network(std::move(graph));
            kernels::Engine reference = reference_engine(engine);
            const auto got = sweep_distances(network.collapsed.graph, engine, spec);
            const auto expected = failing_share > 0 ? sweep_distances(network.collapsed.graph, reference, spec).pairs
                                                    : topology.formulas->pairs();
            return Verdict{got.pairs == expected, "distance sum " + got.sum.str()};
          }};
}

std::vector<Check> checks() {
  const BarrierRequest troubled{.ranks = "9,40003",
                                .noise = {"student:df=5,cv=0.02"},
                                .sick = {"prob=1e-3,factor=1.2"},
                                .ranks_per_node = "8",
                                .spike = {"prob=1e-4,delay=0.3"},
                                .rank_spread = "0,0.01",
                                .method = "direct",
                                .steps = "70"};
  BarrierRequest ordered = troubled;
  ordered.rank_spread = "0";
  ordered.method = "order";
  ordered.steps = "100001";
  return {
      same_as_definition("direct", troubled),
      same_as_definition("order", ordered),
      same_as_definition("each sync pattern",
                         {.ranks = "1050",
                          .sick = {"prob=0.01,factor=1.2,episode=5"},
                          .ranks_per_node = "4",
                          .sync = {"groups:size=8,every=3", "stale:steps=0", "halo:dims=3", "drop:ranks=3"},
                          .steps = "24"}),
      near_exact("direct", {.ranks = "4096", .noise = {"exponential:cv=0.05"}, .method = "direct", .steps = "4000"}),
      near_exact("order", {.ranks = "100k", .noise = {"pareto:alpha=4,cv=0.02"}, .method = "order", .steps = "2M"}),
      sweep_check("hypercube:11", 0),
      sweep_check("torus:11x12x13", 0),
      sweep_check("torus:12x12x12", 0.6)};
}

void check_device(const kernels::Device& device, RunOptions options, Table& table) {
  const auto add = [&](const std::string& check, const char* result, const std::string& detail) {
    table.add({{"backend", device.backend},
               {"device", device.number},
               {"check", check},
               {"result", result},
               {"detail", detail},
               {"evidence", "measured"}});
  };
  if (!device.usable) return add("all", "skip", device.detail);
  options.backend = device.backend;
  options.devices = {device.number};
  options.all_devices = false;
  options.cluster = nullptr;  // each process checks its own machine
  kernels::Engine engine(options);
  for (const Check& check : checks()) {
    try {
      const Verdict verdict = check.run(engine);
      add(check.name, verdict.passed ? "pass" : "fail", verdict.detail);
    } catch (const RunError& error) {
      add(check.name, "fail", error.what());
    }
  }
}

}  // namespace

Report devices() {
  Report report;
  const auto flag = [](bool value) { return value ? "true" : "false"; };
  for (const kernels::BackendEntry& entry : kernels::backend_entries()) {
    for (const kernels::Device& device : entry.devices()) {
      report.table.add({{"backend", device.backend},
                        {"device", device.number},
                        {"built_in", flag(device.built_in)},
                        {"usable", flag(device.usable)},
                        {"detail", device.detail},
                        {"evidence", "measured"}});
    }
  }
  return report;
}

Report selfcheck(const RunOptions& options) {
  kernels::check_backend(options);
  const std::string named = lower(options.backend);
  Report report;
  for (const kernels::BackendEntry& entry : kernels::backend_entries()) {
    if (named != "auto" && named != entry.name) continue;
    std::vector<kernels::Device> devices = named == "auto" ? entry.devices() : own_devices(entry, options);
    if (named != "auto" && !options.all_devices && kernels::named_devices(options).empty()) devices.resize(1);
    for (const kernels::Device& device : devices) check_device(device, options, report.table);
  }
  return report;
}

}  // namespace tailbound
