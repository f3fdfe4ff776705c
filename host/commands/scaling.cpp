#include "host/training/scaling.hpp"

#include <utility>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/numerics/statistics.hpp"
#include "support/text/cells.hpp"
#include "support/text/lists.hpp"
#include "support/text/spec.hpp"

namespace tailbound {
namespace {

void law_rows(const ScalingRequest& request, Report& report) {
  for (const auto& [flag, text] : {std::pair{"--work", request.work},
                                   {"--predict", request.predict},
                                   {"--by", request.by},
                                   {"--rate-column", request.rate_column}}) {
    if (!text.empty()) refuse("{} {} needs a file of runs", flag, printable(text));
  }
  if (request.serial.empty()) refuse("give --serial for a law, or a file of runs");
  if (request.weak && !request.comm.empty())
    refuse("--comm {} is part of Amdahl's law, and does not go with --weak", printable(request.comm));
  exclude_both("--ranks", request.ranks, "--target-efficiency", request.target_efficiency);
  for (const Settings& point : read_number_flags(
           {{"serial", "--serial", request.serial, domains::share},
            {"comm", "--comm", request.comm, domains::share},
            {"target_efficiency", "--target-efficiency", request.target_efficiency, domains::positive_share},
            {"ranks", "--ranks", request.ranks, domains::positive_count, request.target_efficiency.empty()}})) {
    const training::ScalingLaw law{point["serial"], point.find("comm").value_or(0), request.weak};
    Row row = Row{{"law", request.weak ? "gustafson" : "amdahl"}} + point.columns();
    if (const auto ranks = point.find("ranks")) {
      row = row + Row{{"speedup", *ranks * law.efficiency(*ranks)}, {"efficiency", law.efficiency(*ranks)}};
    } else {
      const double most = law.max_ranks(point["target_efficiency"]);
      if (most == 0) add_once(report.warnings, "not even one rank meets that efficiency, so max_ranks is empty");
      row.push_back({"max_ranks", most == 0 ? Cell() : Cell(most)});
    }
    report.table.add(row + Row{{"max_speedup", law.max_speedup()}, {"evidence", "computed"}});
  }
}

/// Measures one group's runs against its smallest.
class RunRows {
 public:
  RunRows(const ScalingRequest& request, const training::RunGroup& group)
      : request_(request),
        group_(group),
        first_ranks_(group.values_by_ranks.begin()->first),
        first_time_(time_of(first_ranks_, median_of(group.values_by_ranks.begin()->second))) {}

  /// A rate becomes the time of a fixed job, or under weak scaling of a fixed job a rank. It is its own inverse.
  [[nodiscard]] double time_of(double ranks, double value) const {
    return request_.rate_column.empty() ? value : (request_.weak ? ranks : 1) / value;
  }

  /// `before` holds the speedup of the row before. A prediction has no runs.
  Row row(double ranks, double value, std::size_t runs, std::optional<double>& before) const {
    const double ratio = ranks / first_ranks_;
    const double speedup = first_time_ / time_of(ranks, value) * (request_.weak ? ratio : 1);
    const bool timed = request_.rate_column.empty();
    const double updates =
        request_.work.empty() ? 0 : read_quantity("--work", request_.work, {.unit = Unit::count, .low = 1});
    const char* regime = training::scaling_regime(speedup, speedup / ratio, before);
    before = speedup;
    Row own{{"ranks", ranks}, {"runs", runs == 0 ? Cell() : Cell(runs)}, {"time_s", timed ? Cell(value) : Cell()}};
    if (!timed) own.push_back({"rate", value});
    return group_.by + own +
           Row{{"speedup", speedup},
               {"efficiency", speedup / ratio},
               {"karp_flatt", ratio == 1 ? Cell() : Cell((1 / speedup - 1 / ratio) / (1 - 1 / ratio))},
               {"regime", regime},
               {"mlups", timed && updates > 0 ? Cell(updates / value / 1e6) : Cell()},
               {"evidence", runs == 0 ? "computed" : "measured"}};
  }

 private:
  const ScalingRequest& request_;
  const training::RunGroup& group_;
  double first_ranks_;
  double first_time_;
};

void run_rows(const ScalingRequest& request, Report& report) {
  for (const auto& [flag, text] : {std::pair{"--serial", request.serial},
                                   {"--comm", request.comm},
                                   {"--ranks", request.ranks},
                                   {"--target-efficiency", request.target_efficiency}}) {
    exclude_both("the file", request.file, flag, text);
  }
  exclude_both("--rate-column", request.rate_column, "--time-column", request.time_column);
  const std::vector<double> predicted = request.predict.empty()
                                            ? std::vector<double>()
                                            : read_list("--predict", request.predict, domains::positive_count);
  for (const training::RunGroup& group : training::read_runs(request, report.warnings)) {
    const RunRows rows(request, group);
    RelativeFit fit;
    std::optional<double> before;
    for (const auto& [ranks, values] : group.values_by_ranks) {
      report.table.add(rows.row(ranks, median_of(values), values.size(), before));
      fit.add(training::scaling_terms(ranks), rows.time_of(ranks, median_of(values)));
    }
    if (predicted.empty()) continue;
    const std::size_t counts = group.values_by_ranks.size();
    if (counts < 2) refuse("--predict {}: {} has runs at only one rank count", request.predict, request.file);
    if (counts < 4)
      add_once(report.warnings,
               text_of("the prediction fits three terms to only {} rank counts, so nothing checks it", counts));
    const RelativeFit::Solution solution = fit.solve();
    double last_ranks = group.values_by_ranks.rbegin()->first;
    for (const double ranks : predicted) {
      if (ranks <= std::exchange(last_ranks, ranks)) before.reset();
      report.table.add(rows.row(ranks, rows.time_of(ranks, solution.at(training::scaling_terms(ranks))), 0, before) +
                       Row{{"fit_error", std::sqrt(solution.squared_error / static_cast<double>(counts))}});
    }
  }
}

}  // namespace

Report scaling(const ScalingRequest& request) {
  Report report;
  (request.file.empty() ? law_rows : run_rows)(request, report);
  return report;
}

}  // namespace tailbound
