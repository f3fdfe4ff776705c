#pragma once

#include <string>

#include "host/output/gnuplot.hpp"
#include "tailbound/heat_map.hpp"

namespace tailbound::output {

/// Each suspect's band is named, and tall enough for its name. Refuses bands that differ in length.
[[nodiscard]] Drawing heat_map_drawing(const HeatMap& map, const std::string& title);

}  // namespace tailbound::output
