// Curves and bars from a table.

#include <algorithm>
#include <array>

#include "host/output/gnuplot.hpp"
#include "host/output/heat_map.hpp"
#include "host/output/network_drawing.hpp"
#include "host/output/plot_data.hpp"
#include "host/output/stacked_bars.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound {
namespace {

using output::gnuplot_string;
using output::most_bars;
using output::Series;
using output::series_colours;
using output::tic_at;

constexpr std::size_t most_curves = 24;

std::string axis(char name, const std::string& label, const std::vector<Series>& curves,
                 double std::pair<double, double>::*coordinate) {
  std::vector<double> values;
  for (const Series& curve : curves) {
    for (const auto& point : curve.points) values.push_back(point.*coordinate);
    for (const auto& point : curve.repeats) values.push_back(point.*coordinate);
  }
  const auto [least, most] = std::ranges::minmax(values);
  const bool logarithmic = least > 0 && most > (name == 'x' ? 15 : 50) * least;
  const double margin = most > least ? 0.04 * (most - least) : std::max(std::abs(most), 1.0) / 10;
  const bool from_zero = name == 'y' && least >= 0 && least < most / 2;
  return text_of("set {0}label {1}\n{2}set {0}range [{3}:{4}]\n", name, gnuplot_string(label),
                 logarithmic ? text_of("set logscale {}\n", name) : "",
                 logarithmic ? least / 1.3
                 : from_zero ? 0
                             : least - margin,
                 logarithmic ? most * 1.3 : most + margin);
}

std::string category_axis(const output::PlotData& data) {
  constexpr std::size_t most_tics = 40;
  std::vector<std::string> tics;
  for (std::size_t i = 0; i < data.categories.size(); i += (data.categories.size() - 1) / most_tics + 1)
    tics.push_back(tic_at(data.categories[i], static_cast<double>(i)));
  return text_of("set xlabel {}\nset xrange [-0.7:{}]\nset xtics rotate by 45 right font ',9' ({})\n",
                 gnuplot_string(data.x_column), static_cast<double>(data.categories.size()) - 0.3, join(tics, ", "));
}

std::string data_block(const output::PlotPoints& points) {
  std::string block;
  for (const auto& [x, y] : points) block += text_of("{} {}\n", x, y);
  return block + "e\n";
}

std::string curves_script(const output::PlotData& data, const Plot& plot) {
  std::string script =
      "set key below left Left reverse maxcols 2 height 1\nset format '%.6g'\nset grid lc rgb '#dddddd' lt 1\n" +
      (data.categories.empty() ? axis('x', data.x_column, data.curves, &std::pair<double, double>::first)
                               : category_axis(data)) +
      axis('y', plot.y_label, data.curves, &std::pair<double, double>::second);
  std::vector<std::string> items;
  std::string blocks;
  for (const Series& curve : data.curves) {
    const bool marked = plot.points.empty() && curve.points.size() <= 40;
    const std::size_t variant = curve.column + curve.group / series_colours.size();
    const char* style = !curve.joined || curve.points.size() == 1 ? "points" : marked ? "linespoints" : "lines";
    const std::string line = curve.joined && curve.points.size() > 1 ? text_of(" dt {}", variant % 5 + 1) : "";
    const std::string marker =
        std::string_view(style) == "lines" ? "" : text_of(" pt {} ps 0.8", std::array{7, 6, 5, 4, 9, 8}[variant % 6]);
    items.push_back(text_of("'-' with {} lc rgb '{}' lw 2{}{} title {}", style,
                            series_colours[curve.group % series_colours.size()], line, marker,
                            gnuplot_string(curve.label)));
    blocks += data_block(curve.points);
    if (curve.repeats.empty()) continue;
    items.push_back(text_of("'-' with points lc rgb '{}' pt 1 ps 0.6 notitle",
                            series_colours[curve.group % series_colours.size()]));
    blocks += data_block(curve.repeats);
  }
  return script + "plot " + join(items, ", ") + "\n" + blocks;
}

std::string bars_script(const std::vector<Series>& bars, const Plot& plot) {
  std::vector<std::string> tics;
  std::string block;
  output::PlotPoints repeats;
  double least = 0;
  double most = 0;
  for (const Series& bar : bars) {
    const double value = bar.points.front().second;
    double end = value;
    for (const auto& [x, repeat] : bar.repeats) {
      repeats.emplace_back(repeat, tics.size());
      least = std::min(least, repeat);
      end = std::max(end, repeat);
    }
    block +=
        text_of("{} {} 0x{} {} \"  {}{:.4g}\"\n", value, tics.size(),
                series_colours[bar.column % series_colours.size()] + 1, end, bar.repeats.empty() ? "" : "mean ", value);
    tics.push_back(tic_at(bar.label, static_cast<double>(tics.size())));
    least = std::min(least, value);
    most = std::max(most, end);
  }
  return text_of(
      "unset key\nset grid xtics lc rgb '#dddddd' lt 1\nset style fill solid noborder\nset xlabel {}\nset xrange "
      "[{}:{}]\nset yrange [{}:-0.7]\nset ytics scale 0 ({})\n"
      "plot '-' using ($1/2):2:($1/2):(0.35):3 with boxxyerror lc rgb variable, '-' using 4:2:5 "
      "with labels left{}\n{}e\n{}e\n{}",
      gnuplot_string(plot.y_label), 1.1 * least, most > 0 ? 1.2 * most : 1, static_cast<double>(bars.size()) - 0.3,
      join(tics, ", "), repeats.empty() ? "" : ", '-' with points lc rgb 'black' pt 1 ps 0.6", block, block,
      repeats.empty() ? "" : data_block(repeats));
}

}  // namespace

std::optional<std::string> draw(const Table& table, const Plot& plot, const std::string& format,
                                std::vector<std::string>& warnings) {
  const std::string kind = choose("a plot's format", format, {"svg", "png", "pdf"});
  if (!plot.heat_map.bands.empty())
    return run_gnuplot(output::heat_map_drawing(plot.heat_map, plot.title), kind, warnings);
  if (!plot.network.nodes.empty())
    return run_gnuplot(output::network_drawing(plot.network, plot.title, warnings), kind, warnings);
  if (plot.stacked && table.size() > 0) return run_gnuplot(output::stacked_bars(table, plot, warnings), kind, warnings);
  output::PlotData data = output::arrange_curves(table, plot);
  const bool bars = data.x_column.empty();
  if (data.curves.empty()) {
    add_once(warnings, "there is no finite value to plot, so no plot was drawn");
    return std::nullopt;
  }
  if (data.rows_left_out > 0)
    add_once(warnings, text_of("the plot leaves out {} of the {} rows, for want of a finite value to draw",
                               data.rows_left_out, table.size()));
  if (const std::size_t most = bars ? most_bars : most_curves; data.curves.size() > most) {
    add_once(warnings,
             text_of("the plot shows the first {} of its {} {}", most, data.curves.size(), bars ? "bars" : "curves"));
    data.curves.resize(most);
  }
  const bool has_repeats = std::ranges::any_of(data.curves, [](const Series& curve) { return !curve.repeats.empty(); });
  const std::string title =
      gnuplot_string(plot.title) + (has_repeats ? R"x(."\n(means, with a cross for each row)")x" : "");
  const std::size_t height =
      bars ? 170 + 26 * data.curves.size() : (data.categories.empty() ? 540 : 640) + 14 * data.curves.size();
  return run_gnuplot(output::Drawing{title, height, bars ? bars_script(data.curves, plot) : curves_script(data, plot)},
                     kind, warnings);
}

}  // namespace tailbound
