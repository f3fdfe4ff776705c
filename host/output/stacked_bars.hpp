#pragma once

#include "host/output/gnuplot.hpp"
#include "tailbound/plot.hpp"

namespace tailbound::output {

/// A bar for each row, of the plot's `lines` end to end, with their sum beside it.
[[nodiscard]] Drawing stacked_bars(const Table& table, const Plot& plot, std::vector<std::string>& warnings);

}  // namespace tailbound::output
