#pragma once

#include <string>
#include <vector>

#include "tailbound/run.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

/// Which networks to look at. Each field is spelled as the flag of that name is (docs/reference.md), and an empty one
/// is a flag left out.
struct Networks {
  std::vector<std::string> topologies{};  ///< specs such as "torus:32x32x32", or files
  std::string fail_links{};               ///< counts ("10") or shares ("2%")
  std::string fail_nodes{};
  std::string trials{};
  std::string method{};     ///< auto or sweep
  std::string from{};       ///< the files' format, if it is not to be told from their content
  std::string remove{};     ///< a Slurm host list: "leaf7,cn[01-04]"
  std::string endpoints{};  ///< the same, of the only nodes that send and receive
};

struct DistancesRequest {
  Networks networks{};
  bool histogram = false;  ///< a row for each distance, in place of the summary
};

struct AasRequest {
  Networks networks{};
  std::string size{};        ///< of one message: "1MiB"
  std::string bandwidth{};   ///< of a link of capacity 1: "400Gb/s"
  std::string total_size{};  ///< of one endpoint's blocks for all endpoints, in place of `size`
  std::string injection{};   ///< shared among an endpoint's links, in place of `bandwidth`
  std::string gap{};         ///< how close to drive the bound and a routing: "1%"
  std::string max_time{};
  std::string write_cut{};  ///< paths, for `Report::files`
  std::string links_out{};
};

struct TopologyRequest {
  Networks networks{};
  std::string write{};  ///< a path, for `Report::files`
  std::string to{};     ///< edges, metis, graphml, dot, simai or anynet
};

/// Summarises a network, and converts it. Throws `InputError`.
[[nodiscard]] Report topology(const TopologyRequest& request, const RunOptions& options = {});

/// Hop counts over all pairs of endpoints. Throws `InputError` or `RunError`.
[[nodiscard]] Report distances(const DistancesRequest& request, const RunOptions& options = {});

/// Proved bounds on the time of an all-to-all scatter. Throws `InputError` or `RunError`.
[[nodiscard]] Report aas(const AasRequest& request, const RunOptions& options = {});

}  // namespace tailbound
#pragma GCC visibility pop
