#pragma once

#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace tailbound {

/// How slow each part of a job was, step by step.
struct HeatMap {
  struct Band {
    std::string label{};
    bool suspect = false;
    std::vector<double> slowness{};  ///< by column: 1 is the usual time, and NaN is none
  };

  std::string parts{};  ///< what the bands are made of, such as "rank"
  double first_step = 0;
  double last_step = 0;       ///< the columns are spread evenly between the two
  std::vector<Band> bands{};  ///< the worst first
};

}  // namespace tailbound
#pragma GCC visibility pop
