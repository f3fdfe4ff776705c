#pragma once

#include <string>
#include <vector>

#include "tailbound/run.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Each field is spelled as the flag of that name is (docs/reference.md), so it takes units, lists and ranges.
/// An empty field is a flag left out. The rows are the cross product of the lists.
struct BarrierRequest {
  std::string ranks{};               ///< "100k", "8:128Ki:x2"
  std::vector<std::string> noise{};  ///< "pareto:alpha=3,cv=0.02"; by default "normal:cv=0.02"
  std::string mean{};                ///< of one rank's work in a step; by default "1s"
  std::vector<std::string> sick{};   ///< "count=1,factor=1.3", "prob=1e-5,factor=1.5"
  std::string ranks_per_node{};
  std::vector<std::string> spike{};  ///< "prob=1e-6,delay=0.5s"
  std::string rank_spread{};
  std::vector<std::string> sync{};  ///< by default "barrier"
  std::string method{};             ///< auto, exact, order or direct
  std::string steps{};
  bool histogram = false;  ///< rows of the step time's tail, in place of the summary
  std::string restart{};   ///< what a restart costs: "10min"
  std::string budget{};    ///< the loss that can be borne: "5%"
  std::string solve{};     ///< cv, rank-spread, sick-prob or sick-factor
};

/// The time that stragglers cost. Throws `InputError` or `RunError`.
[[nodiscard]] Report barrier(const BarrierRequest& request, const RunOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop
