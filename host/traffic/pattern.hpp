#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "kernels/random/philox.hpp"

namespace tailbound::traffic {

/// The most flows in a pattern.
inline constexpr double most_flows = 1e9;

struct Flow {
  std::uint32_t number;  ///< what its hash is keyed by
  std::uint32_t source;  ///< ranks
  std::uint32_t destination;
  double bytes;
  double start_s = 0;
};

/// Flows between ranks. All-to-all is never stored.
struct Pattern {
  double count = 0;
  /// Appends the flows that end at a rank.
  std::function<void(std::uint32_t destination, std::vector<Flow>& flows)> into;
  bool equal = true;     ///< all are of one size, and start together
  double bytes = 0;      ///< that size
  double start_s = 0;    ///< and that time
  double latencies = 1;  ///< that the pattern pays
};

[[nodiscard]] Pattern listed(std::vector<Flow> given);
[[nodiscard]] Pattern all_to_all(std::uint32_t ranks, double size);
/// Ring all-reduces among `length` ranks each, whose members are `stride` ranks apart.
[[nodiscard]] Pattern rings(std::uint32_t ranks, std::uint32_t length, std::uint32_t stride, double size);
/// A random derangement.
[[nodiscard]] Pattern permutation(std::uint32_t ranks, double size, kernels::RandomStream stream);

}  // namespace tailbound::traffic
