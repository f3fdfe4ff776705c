#pragma once

#include <string>
#include <vector>

#include "tailbound/plot.hpp"

namespace tailbound::output {

struct Series {
  std::string label;
  std::vector<std::pair<double, double>> points;  ///< ascending, with the mean of any repeats
  bool joined = true;
  std::size_t group = 0;   ///< curves of one group share a colour
  std::size_t column = 0;  ///< and those of one column a dash and a marker
};

/// Without an `x_column`, each curve is one bar.
struct PlotData {
  std::string x_column;
  std::vector<Series> curves;
};

[[nodiscard]] PlotData arrange_curves(const Table& table, const Plot& plot);

}  // namespace tailbound::output
