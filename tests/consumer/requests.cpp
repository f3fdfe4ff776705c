#include <tailbound/barrier.hpp>
#include <tailbound/topology.hpp>

#include <cstdio>

int main() {
  const tailbound::Table step = tailbound::barrier({.ranks = "100k", .noise = {"normal:cv=0.02"}}).table;
  const tailbound::Table bound = tailbound::aas({{.topologies = {"hypercube:10"}, .method = "sweep"}}).table;
  std::printf("%.6f %s\n", step.number(0, "step_mean_s"), bound.text(0, "lower_bound").c_str());
}
