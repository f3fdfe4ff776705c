#include "host/cli/plots.hpp"

#include <algorithm>

namespace tailbound::cli {
namespace {

struct Picture {
  std::string command;
  std::string column;  ///< that the rows must have; the first picture that fits is drawn
  Plot plot;
};

const std::vector<Picture>& pictures() {
  using Names = std::vector<std::string>;
  static const Names fleet{"ranks",       "budget",      "noise_cv",      "noise_scale",    "noise_alpha",
                           "noise_df",    "noise_shape", "rank_spread",   "sick_prob",      "sick_count",
                           "sick_factor", "spike_prob",  "spike_delay_s", "sync_steps",     "sync_every",
                           "sync_size",   "sync_ranks",  "sync_dims",     "ranks_per_node", "mean_s"};
  static const Names networks{"topology", "fail_links", "fail_nodes"};
  static const Names fits{"source", "table", "collective", "ranks"};
  static const std::vector<Picture> table{
      {"barrier",
       "survival",
       {"The tail of the step time",
        {"step_s"},
        {"exact_survival"},
        {"survival"},
        "chance of a step at least this long",
        {"noise", "sync", "ranks", "rank_spread", "sick_prob", "sick_count", "sick_factor", "spike_prob",
         "spike_delay_s", "mean_s"}}},
      {"barrier",
       "budget",
       {"What the budget allows",
        {"ranks", "budget"},
        {"max_cv", "max_rank_spread", "max_sick_prob", "max_sick_factor"},
        {},
        "largest value",
        {"noise", "sick_factor", "sick_count"}}},
      {"barrier",
       "loss",
       {"Time lost to stragglers", fleet, {"loss"}, {}, "share of the time lost", {"noise", "sync"}}},
      {"diagnose", "rank", {"Each rank's lasting factor", {"rank"}, {}, {"factor"}, "factor", {"suspect"}}},
      {"diagnose", "host", {"Each host's lasting factor", {}, {"factor"}, {}, "factor", {"host"}}},
      {"diagnose",
       "observed_loss",
       {"Time lost to stragglers", {}, {"observed_loss", "model_loss"}, {}, "share of the time lost", {}}},
      {"distances",
       "distance",
       {"Pairs of endpoints by distance", {"distance"}, {"pairs"}, {}, "ordered pairs", networks}},
      {"distances",
       "mean_distance",
       {"Distances",
        {"fail_links", "fail_nodes", "endpoints"},
        {"mean_distance", "diameter"},
        {},
        "hops",
        {"topology"}}},
      {"aas",
       "lower_bound_s",
       {"The fastest possible all-to-all",
        {"total_bytes", "size_bytes", "endpoints", "fail_links", "fail_nodes", "unit_Bps"},
        {"lower_bound_s"},
        {"achievable_s"},
        "seconds",
        {"topology"}}},
      {"aas",
       "lower_bound",
       {"Bounds on all-to-all",
        {"endpoints", "fail_links", "fail_nodes"},
        {"network_bound", "bisection_bound", "cut_bound"},
        {"achievable"},
        "message times",
        {"topology"}}},
      {"topology", "links", {"The network", {}, {"endpoints", "switches", "links"}, {}, "count", networks}},
      {"flows",
       "slowdown",
       {"Time over the ideal",
        {"ranks", "fail_links", "fail_nodes", "size_bytes"},
        {"slowdown"},
        {},
        "slowdown",
        {"topology", "routing", "placement"}}},
      {"collective",
       "time_s",
       {"The cost of each algorithm",
        {"size_bytes", "ranks", "latency_s", "bandwidth_Bps"},
        {"time_s"},
        {},
        "seconds",
        {"algorithm"}}},
      {"collective",
       "tie_bytes",
       {"Where two algorithms tie", {"ranks", "latency_s", "bandwidth_Bps"}, {"tie_bytes"}, {}, "bytes", {}}},
      {"partition", "count", {"Each rank's share", {"rank"}, {}, {"count"}, "elements", {"elements", "ranks"}}},
      {"partition",
       "time_s",
       {"Scatter, compute and gather", {"ranks", "elements"}, {"time_s", "compute_s"}, {}, "seconds", {}}},
      {"scaling",
       "max_ranks",
       {"The most ranks that meet the target",
        {"serial", "target_efficiency", "comm"},
        {"max_ranks"},
        {},
        "ranks",
        {}}},
      {"scaling", "speedup", {"Speedup", {"ranks", "serial", "comm"}, {"speedup"}, {}, "speedup", {"evidence"}}},
      {"calibrate", "model_s", {"The fit over its points", {"size_bytes"}, {"model_s"}, {"time_s"}, "seconds", fits}},
      {"step",
       "step_s",
       {"MFU over that of the kernels alone",
        {"ranks", "network_slowdown", "overlap", "bandwidth_Bps", "dp_bytes", "compute_s"},
        {"relative_mfu"},
        {},
        "relative MFU",
        {"noise", "sync", "topology", "routing", "placement"}}},
      {"measure",
       "model_s",
       {"Gathering uneven shares", {"size_bytes"}, {"model_s"}, {"time_s"}, "seconds", {"algorithm"}}},
      {"measure", "size_bytes", {"Ping-pong", {"size_bytes"}, {"time_s"}, {}, "seconds, one way", {}}},
      {"measure", "step", {"The time of the same work", {"step"}, {}, {"time_s"}, "seconds", {"rank"}}}};
  return table;
}

}  // namespace

bool has_plot(const std::string& command) {
  return std::ranges::find(pictures(), command, &Picture::command) != pictures().end();
}

Plot plot_for(const std::string& command, const Table& rows) {
  for (const Picture& picture : pictures()) {
    if (picture.command != command || std::ranges::find(rows.columns(), picture.column) == rows.columns().end())
      continue;
    if (rows.select({picture.column}, [&](std::size_t row) { return !rows.text(row, picture.column).empty(); })
            .size() == 0)
      continue;
    Plot plot = picture.plot;
    // The columns of scaling's --by come first.
    if (command == "scaling")
      plot.series.insert(plot.series.begin(), rows.columns().begin(), std::ranges::find(rows.columns(), "ranks"));
    return plot;
  }
  return {};
}

}  // namespace tailbound::cli
