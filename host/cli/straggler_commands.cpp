#include <memory>

#include "host/cli/command.hpp"
#include "tailbound/barrier.hpp"
#include "tailbound/diagnose.hpp"

namespace tailbound::cli {
namespace {

Command barrier_command() {
  const auto request = std::make_shared<BarrierRequest>();
  return {
      .name = "barrier",
      .summary = "The time that stragglers cost at a barrier",
      .examples = {"--ranks 100k --noise pareto:alpha=3,cv=0.02",
                   "--ranks 8:128Ki:x2 --mean 250ms --noise normal:cv=1%,2%",
                   "--ranks 100k --ranks-per-node 8 --sick prob=1e-5,factor=1.5 --steps 10M"},
      .flags =
          Flags{{"--ranks", &request->ranks, "LIST", "as in 100k, 8,64,1024 or 8:128Ki:x2"},
                {"--mean", &request->mean, "TIME", "of one rank's work in a step (default 1s)"}} +
          noise_flags(*request) +
          Flags{
              {"--histogram", &request->histogram, "", "give the tail of the step time in place of the summary"},
              {"--restart", &request->restart, "TIME", "what a restart costs: says when draining the sick nodes pays"},
              {"--budget", &request->budget, "LOSS", "the loss that can be borne, for --solve"},
              {"--solve", &request->solve, "NAME", "the largest cv, rank-spread, sick-prob or sick-factor within it"}},
      .heavy = true,
      .resumable = true,
      .run = [request](const RunOptions& options) { return barrier(*request, options); }};
}

Command diagnose_command() {
  const auto request = std::make_shared<DiagnoseRequest>();
  return {.name = "diagnose",
          .summary = "What stragglers cost in a log of step times, and who is to blame",
          .examples = {"steps.csv --skip-steps 10", "logs/rank*.jsonl --by-host --restart 10min"},
          .flags = Flags{{"FILE", &request->files, "", "a step log (long, wide or JSON Lines), or one for each rank"},
                         {"--skip-steps", &request->skip_steps, "N", "leave out the first N steps"},
                         {"--by-rank", &request->by_rank, "", "give a row for each rank"},
                         {"--by-host", &request->by_host, "", "give a row for each host"},
                         {"--restart", &request->restart, "TIME", "what a restart costs: says when an eviction pays"},
                         {"--step-column", &request->step_column, "NAME", "settles a doubt about the columns"}} +
                   column_flags(request->rank_column, request->time_column),
          .run = [request](const RunOptions& /*options*/) { return diagnose(*request); }};
}

}  // namespace

Flags noise_flags(BarrierRequest& request) {
  return {{"--noise", &request.noise, "SPEC",
           "normal, uniform, exponential or lognormal:cv=; weibull:shape=,cv=;\n"
           "pareto:alpha=,cv=; student:df=,cv=; scale= may stand for cv=;\n"
           "trace:file= (a step log); detours:file= (OS noise)\n(default normal:cv=0.02)"},
          {"--sick", &request.sick, "SPEC", "slow nodes: count=N,factor=X or prob=P,factor=X[,episode=STEPS]"},
          {"--ranks-per-node", &request.ranks_per_node, "LIST", "the ranks that fall sick together (default 1)"},
          {"--spike", &request.spike, "SPEC", "rare delays of single ranks: prob=P,delay=TIME"},
          {"--rank-spread", &request.rank_spread, "CV", "of the ranks' lasting speeds"},
          {"--sync", &request.sync, "SPEC",
           "barrier (default), every:steps=H, groups:size=G,every=H,\nstale:steps=S, halo:dims=D or drop:ranks=K"},
          {"--method", &request.method, "NAME", "auto, exact, order (a draw per step) or direct (a draw per rank)"},
          {"--steps", &request.steps, "N", "to simulate"}};
}

Flags column_flags(std::string& rank_column, std::string& time_column) {
  return {{"--rank-column,--ranks-column", &rank_column, "NAME", "settles a doubt about the columns"},
          {"--time-column", &time_column, "NAME", "the same"}};
}

std::vector<Command> straggler_commands() { return {barrier_command(), diagnose_command()}; }

}  // namespace tailbound::cli
