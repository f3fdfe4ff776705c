#pragma once

#include <string>
#include <vector>

#include "host/noise/distribution.hpp"
#include "support/text/spec.hpp"

namespace tailbound::noise {

/// A parametric family. A new one is a row of the table in families.cpp, and touches no kernel.
struct Family {
  std::string name;
  std::vector<Key> shape_keys;  ///< beside cv and scale, which every family takes
  Distribution (*standard)(const Settings& settings);
};

[[nodiscard]] const std::vector<Family>& families();

}  // namespace tailbound::noise
