#include "host/collectives/link_flags.hpp"

#include "host/collectives/benchmark_log.hpp"
#include "support/numerics/statistics.hpp"

namespace tailbound::collectives {

std::vector<NumberFlag> link_flags(const LinkCost& link, std::vector<std::string>& warnings) {
  std::vector<NumberFlag> flags{{"latency_s", "--latency", link.latency, domains::duration, true},
                                {"bandwidth_Bps", "--bandwidth", link.bandwidth, domains::rate, true}};
  if (link.calibration.empty()) return flags;
  const TextFile file = read_text_file(link.calibration);
  std::vector<std::string> of_tables;
  std::vector<double> latencies_s;
  std::vector<double> bandwidths_Bps;
  for (const Curve& curve : read_benchmark_log(file, {}, of_tables)) {
    if (!curve.is_link()) continue;
    latencies_s.push_back(curve.least_time_s());
    bandwidths_Bps.push_back(curve.peak_Bps());
  }
  if (latencies_s.empty())
    refuse("--calibration {}: it is not a latency or ping-pong log, and only those describe a link", file.name);
  if (latencies_s.size() > 1)
    warnings.push_back(text_of("{}: took the median of its {} latency tables", file.name, latencies_s.size()));
  flags[0].fallback = median_of(latencies_s);
  flags[1].fallback = median_of(bandwidths_Bps);
  return flags;
}

}  // namespace tailbound::collectives
