#include <map>
#include <set>

#include "host/collectives/algorithms.hpp"
#include "host/collectives/segments.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"
#include "tailbound/costs.hpp"

namespace tailbound {
namespace {

using collectives::Curve;

void fit_rows(const Curve& curve, std::size_t number, Table& fits, Table& points) {
  const Row which{{"source", curve.source},
                  {"table", number},
                  {"collective", curve.collective},
                  {"ranks", cell_or_empty(curve.ranks)}};
  const std::vector<collectives::Segment> segments = fit_segments(curve.points);
  std::vector<double> errors;
  for (const collectives::Segment& segment : segments) {
    for (std::size_t i = segment.first; i < segment.end; ++i) {
      const auto [size, time] = curve.points[i];
      const double model = segment.alpha_s + size * segment.beta_s_per_byte;
      errors.push_back(std::abs(model / time - 1));
      points.add(which + Row{{"size_bytes", size},
                             {"time_s", time},
                             {"model_s", model},
                             {"segment", &segment - segments.data() + 1},
                             {"alpha_s", segment.alpha_s},
                             {"beta_s_per_byte", segment.beta_s_per_byte},
                             {"evidence", "measured"}});
    }
  }

  const auto of_link = [&](double value) { return curve.is_link() ? Cell(value) : Cell(); };
  fits.add(which + Row{{"points", curve.points.size()},
                       {"min_time_s", curve.least_time_s()},
                       {"peak_algbw_Bps", curve.peak_Bps()},
                       {"segments", segments.size()},
                       {"median_error", median_of(errors)},
                       {"max_error", std::ranges::max(errors)},
                       {"latency_s", of_link(curve.least_time_s())},
                       {"bandwidth_Bps", of_link(curve.peak_Bps())},
                       {"crossover_bytes", of_link(curve.least_time_s() * curve.peak_Bps())},
                       {"evidence", "measured"}});
}

/// The least-squares line through the points, or their mean if that would fall.
double rising_line_at(const std::vector<double>& xs, const std::vector<double>& ys, double x) {
  const double centre = mean_of(xs);
  double covariance = 0;
  double variance = 0;
  for (std::size_t i = 0; i < xs.size(); ++i) {
    covariance += (xs[i] - centre) * ys[i];
    variance += std::pow(xs[i] - centre, 2);
  }
  return mean_of(ys) + std::max(covariance / variance, 0.0) * (x - centre);
}

void predict_rows(const std::vector<Curve>& curves, const std::string& predict, Report& report) {
  const std::vector<double> targets = read_list("--predict", predict, domains::positive_count);
  std::set<double> counts;
  for (const Curve& curve : curves) {
    if (curve.collective.empty() || !curve.ranks)
      refuse("--predict: {} does not say its {}", curve.source,
             curve.ranks ? "collective; give --collective" : "rank count");
    if (curve.collective != curves.front().collective) {
      refuse("--predict takes logs of one collective, and {} has {} beside {}; --collective picks one from a log",
             curve.source, curve.collective, curves.front().collective);
    }
    counts.insert(*curve.ranks);
  }
  if (counts.size() < 2)
    refuse("--predict {} needs logs at two rank counts or more, and all are at {}", predict,
           number_text(*counts.begin()));
  const auto operation =
      std::ranges::find(collectives::operations(), curves.front().collective, &collectives::Operation::name);
  const auto scale = [&](double ranks) {
    return operation != collectives::operations().end() && operation->logarithmic ? std::log2(ranks) : ranks;
  };
  std::vector<double> xs;
  std::map<double, std::vector<double>> times_by_size;
  for (const Curve& curve : curves) {
    xs.push_back(scale(*curve.ranks));
    for (const auto& [size, time] : curve.points) times_by_size[size].push_back(time);
  }
  std::erase_if(times_by_size, [&](const auto& entry) { return entry.second.size() < curves.size(); });
  if (times_by_size.empty()) refuse("--predict {}: the logs share no size", predict);
  limit_combinations("--predict " + predict, static_cast<double>(targets.size() * times_by_size.size()));
  report.warnings.emplace_back(
      "a prediction for a size near a protocol switch can be far off, as libraries move their switches with the rank "
      "count");
  for (const double ranks : targets) {
    for (const auto& [size, times] : times_by_size) {
      const double model = rising_line_at(xs, times, scale(ranks));
      if (model <= 0)
        add_once(report.warnings, text_of("at {} ranks the line falls below 0 for some sizes, whose model_s is empty",
                                          number_text(ranks)));
      report.table.add({{"collective", curves.front().collective},
                        {"ranks", ranks},
                        {"size_bytes", size},
                        {"model_s", model > 0 ? Cell(model) : Cell()},
                        {"evidence", "computed"}});
    }
  }
}

}  // namespace

Report calibrate(const CalibrateRequest& request) {
  if (request.files.empty()) refuse("a benchmark log is missing");
  collectives::LogHints hints{.rank_column = request.rank_column, .time_column = request.time_column};
  if (!request.ranks.empty()) hints.ranks = read_quantity("--ranks", request.ranks, domains::positive_count);
  hints.collective =
      lower(request.collective) == "pingpong" ? "pingpong" : collectives::operation_in(request.collective);
  if (hints.collective.empty() && !request.collective.empty())
    hints.collective = choose_entry("--collective", request.collective, collectives::operations()).name;
  Report report;
  std::vector<Curve> all;
  for (const std::string& path : request.files) {
    const std::size_t first = all.size();
    for (Curve& curve : read_benchmark_log(read_text_file(path), hints, report.warnings)) {
      if (request.predict.empty()) fit_rows(curve, all.size() - first + 1, report.table, report.detail);
      all.push_back(std::move(curve));
    }
  }
  if (request.points) report.table = report.detail;
  if (!request.predict.empty()) predict_rows(all, request.predict, report);
  return report;
}

}  // namespace tailbound
