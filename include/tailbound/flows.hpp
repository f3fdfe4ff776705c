#pragma once

#include <string>

#include "tailbound/topology.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Each field is spelled as the flag of that name is (docs/reference.md), and an empty one is a flag left out.
struct FlowsRequest {
  Networks networks{};    ///< its method is auto or events
  std::string pattern{};  ///< alltoall, ring-allreduce, permutation, shift, incast, or a file of flows
  std::string size{};
  std::string bandwidth{};
  std::string latency{};
  std::string routing{};    ///< ecmp, spray, minimal or valiant, or several with commas between
  std::string placement{};  ///< packed or random, or both
  std::string ranks{};
  std::string links_out{};  ///< a path, for `Report::files`
};

/// The time that a pattern takes under max-min fair sharing and real routing. Throws `InputError` or `RunError`.
[[nodiscard]] Report flows(const FlowsRequest& request, const RunOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop
