#pragma once

#include <string>
#include <vector>

#include "tailbound/run.hpp"

namespace tailbound {

/// Which networks to look at. Each field is spelled as the flag of that name is (docs/reference.md), and an empty one
/// is a flag left out.
struct Networks {
  std::vector<std::string> topologies;  ///< specs such as "torus:32x32x32", or files
  std::string fail_links;               ///< counts ("10") or shares ("2%")
  std::string fail_nodes;
  std::string trials;
  std::string method;  ///< auto or sweep
};

struct DistancesRequest {
  Networks networks;
  bool histogram = false;  ///< a row for each distance, in place of the summary
};

struct AasRequest {
  Networks networks;
  std::string size;       ///< of one message: "1MiB"
  std::string bandwidth;  ///< of a link of capacity 1: "400Gb/s"
};

/// Hop counts over all pairs of endpoints. Throws `InputError` or `RunError`.
[[nodiscard]] Report distances(const DistancesRequest& request, const RunOptions& options = {});

/// Proved bounds on the time of an all-to-all scatter. Throws `InputError` or `RunError`.
[[nodiscard]] Report aas(const AasRequest& request, const RunOptions& options = {});

}  // namespace tailbound
