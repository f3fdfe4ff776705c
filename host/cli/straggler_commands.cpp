#include <memory>

#include "host/cli/command.hpp"
#include "tailbound/barrier.hpp"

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
      .flags = {{"--ranks", &request->ranks, "LIST", "as in 100k, 8,64,1024 or 8:128Ki:x2"},
                {"--noise", &request->noise, "SPEC",
                 "normal, uniform, exponential or lognormal:cv=; weibull:shape=,cv=;\npareto:alpha=,cv=; "
                 "student:df=,cv=; scale= may stand for cv=\n(default normal:cv=0.02)"},
                {"--mean", &request->mean, "TIME", "of one rank's work in a step (default 1s)"},
                {"--sick", &request->sick, "SPEC", "slow nodes: count=N,factor=X or prob=P,factor=X"},
                {"--ranks-per-node", &request->ranks_per_node, "LIST", "the ranks that fall sick together (default 1)"},
                {"--spike", &request->spike, "SPEC", "rare delays of single ranks: prob=P,delay=TIME"},
                {"--rank-spread", &request->rank_spread, "CV", "of the ranks' lasting speeds"},
                {"--sync", &request->sync, "SPEC", "barrier"},
                {"--method", &request->method, "NAME", "auto, exact, order (a draw a step) or direct (a draw a rank)"},
                {"--steps", &request->steps, "N", "to simulate"},
                {"--histogram", &request->histogram, "", "give the tail of the step time in place of the summary"}},
      .heavy = true,
      .run = [request](const RunOptions& options) { return barrier(*request, options); }};
}

}  // namespace

std::vector<Command> straggler_commands() { return {barrier_command()}; }

}  // namespace tailbound::cli
