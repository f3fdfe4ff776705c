#pragma once

#include "host/output/gnuplot.hpp"
#include "tailbound/network_picture.hpp"

namespace tailbound::output {

[[nodiscard]] Drawing network_drawing(const NetworkPicture& picture, const std::string& title,
                                      std::vector<std::string>& warnings);

}  // namespace tailbound::output
