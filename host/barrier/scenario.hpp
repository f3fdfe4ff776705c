#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "host/barrier/fleet.hpp"
#include "tailbound/barrier.hpp"

namespace tailbound::stragglers {

enum class Method { exact, order, direct };

/// One combination of a request's lists, checked and ready to run.
struct Scenario {
  Fleet fleet;
  double mean_s = 1;
  Method method = Method::exact;
  std::uint64_t steps = 0;
  std::string noise;  ///< its spec, for messages
  Row inputs;         ///< the columns that say which combination this is
};

/// Refuses a request with any fault, before anything has run.
[[nodiscard]] std::vector<Scenario> read_scenarios(const BarrierRequest& request, std::uint64_t seed,
                                                   std::vector<std::string>& warnings);

}  // namespace tailbound::stragglers
