#include "host/output/heat_map.hpp"

#include <algorithm>
#include <cmath>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::output {
namespace {

/// The slowness at which the colour is darkest. Checkpoints would otherwise leave all else pale.
double darkest_of(const HeatMap& map) {
  std::vector<double> all;
  double darkest = 1.1;
  for (const HeatMap::Band& band : map.bands) {
    std::vector<double> own;
    std::ranges::copy_if(band.slowness, std::back_inserter(own), [](double value) { return std::isfinite(value); });
    std::ranges::sort(own);
    if (band.suspect && !own.empty())
      darkest = std::max({darkest, own[own.size() * 9 / 10], std::min(band.slowness.back(), 2.0)});
    if (!own.empty()) all.push_back(own[own.size() * 9 / 10]);
  }
  return all.empty() ? darkest : std::max(darkest, std::ranges::max(all));
}

}  // namespace

Drawing heat_map_drawing(const HeatMap& map, const std::string& title) {
  constexpr std::size_t lines_per_label = 4;
  constexpr std::size_t healthy_lines = 128;
  const std::size_t columns = map.bands.front().slowness.size();
  if (columns == 0 ||
      std::ranges::any_of(map.bands, [&](const HeatMap::Band& band) { return band.slowness.size() != columns; }))
    refuse("the bands of a heat map must all have the same number of columns, which is 1 or more");
  // An image needs two columns.
  const std::size_t copies = columns == 1 ? 2 : 1;
  const std::size_t healthy_height = std::clamp<std::size_t>(healthy_lines / map.bands.size(), 1, 2 * lines_per_label);
  std::vector<std::string> tics;
  std::string block;
  std::size_t lines = 0;
  std::size_t suspect_lines = 0;
  double last_tic = -1e9;
  for (const HeatMap::Band& band : map.bands) {
    const std::size_t height = std::max(band.suspect || map.bands.size() == 1 ? lines_per_label : 1, healthy_height);
    const double middle = static_cast<double>(lines) + (static_cast<double>(height) - 1) / 2;
    if (band.suspect ||
        middle - last_tic >= (height < lines_per_label ? 2 : 1) * static_cast<double>(lines_per_label)) {
      tics.push_back(tic_at(band.suspect ? "suspect " + band.label : band.label, middle));
      last_tic = middle;
    }
    std::string line;
    for (std::size_t i = 0; i < columns * copies; ++i)
      line += std::isfinite(band.slowness[i / copies]) ? text_of("{:.4g} ", band.slowness[i / copies]) : "NaN ";
    for (std::size_t i = 0; i < height; ++i) block += line + '\n';
    lines += height;
    if (band.suspect) suspect_lines = lines;
  }
  const double margin = (columns > 1 ? (map.last_step - map.first_step) / static_cast<double>(columns - 1) : 1) / 2;
  const double width = (map.last_step - map.first_step + 2 * margin) / static_cast<double>(columns * copies);
  const std::string divider =
      suspect_lines == 0 ? ""
                         : text_of("set arrow from graph 0, first {0} to graph 1, first {0} nohead front lw 1.5\n",
                                   static_cast<double>(suspect_lines) - 0.5);
  const std::string axes = text_of(
      "unset key\nset border 15\nset xlabel 'step'\nset format x '%.12g'\nset xtics out\nset xrange [{}:{}]\n"
      "set ylabel {}\nset ytics scale 0 font ',9' ({})\nset yrange [{}:-0.5]\n",
      map.first_step - margin, map.last_step + margin, gnuplot_string(map.parts + ", the slowest first"),
      join(tics, ", "), static_cast<double>(lines) - 0.5);
  // Grey shows through where there is no time.
  const std::string colours = text_of(
      "set cblabel 'time over the usual time'\nset cbrange [1:{}]\n"
      "set palette defined (0 '#fdfbe8', 1 '#f6c667', 2 '#d55e00', 3 '#5a1030')\n"
      "set object rectangle from graph 0,0 to graph 1,1 behind fc rgb '#bbbbbb' fs solid noborder\n",
      darkest_of(map));
  const std::string image =
      text_of("$map << END\n{}END\nplot $map matrix using ({} + ($1 + 0.5) * {}):2:3 with image\n", block,
              map.first_step - margin, width);
  return {.title = gnuplot_string(title),
          .height = std::max<std::size_t>(150 + 4 * lines, 360),
          .script = axes + colours + divider + image};
}

}  // namespace tailbound::output
