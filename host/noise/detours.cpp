#include "host/noise/detours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "host/noise/empirical.hpp"
#include "support/text/columns.hpp"

namespace tailbound::noise {

Detours read_detours(const TextFile& file, std::vector<std::string>& warnings) {
  TableReader table(file, warnings);
  if (table.columns().size() != 2) {
    refuse("{}: a detour trace has two columns, a start and a duration, and this has {}", file.name,
           table.columns().size());
  }
  const auto seconds = [&](std::size_t column) {
    return table.required(column, Unit::number) * scale_in_name(table.columns()[column], Unit::seconds).value_or(1e-9);
  };
  Detours trace;
  double last_start = 0;
  double last_end = 0;
  while (table.next()) {
    const double start = seconds(0);
    if (start < last_start) file.fault(table.line(), "this detour starts before the one above it");
    trace.undisturbed_s += std::max(start - last_end, 0.0);
    trace.places_s.push_back(trace.undisturbed_s);
    trace.durations_s.push_back(seconds(1));
    last_start = start;
    last_end = start + trace.durations_s.back();
  }
  if (trace.undisturbed_s == 0) refuse("{}: the trace has no undisturbed time", file.name);
  // A trace on a clock that began long before it starts with its first detour.
  if (const double first = trace.places_s.front();
      trace.places_s.size() > 10 && first > trace.undisturbed_s / 2 && first < trace.undisturbed_s) {
    for (double& place : trace.places_s) place -= first;
    trace.undisturbed_s -= first;
  }
  return trace;
}

Distribution work_with_detours(const Detours& trace, double work_s) {
  const double length = trace.undisturbed_s;
  const double rest = std::fmod(work_s, length);
  double paid =
      std::round((work_s - rest) / length) * std::accumulate(trace.durations_s.begin(), trace.durations_s.end(), 0.0);
  // As the start moves along the trace, a detour enters the window `rest` before it and leaves at its own place.
  std::vector<std::pair<double, double>> changes{{length, 0}};
  for (std::size_t i = 0; i < trace.places_s.size(); ++i) {
    const double enters = trace.places_s[i] - rest;
    if (enters < 0) paid += trace.durations_s[i];
    changes.emplace_back(enters < 0 ? enters + length : enters, trace.durations_s[i]);
    changes.emplace_back(trace.places_s[i], -trace.durations_s[i]);
  }
  std::ranges::sort(changes);
  std::vector<Atom> atoms;
  double start = 0;
  for (const auto& [place, change] : changes) {
    if (place > start) atoms.push_back({1 + std::max(paid, 0.0) / work_s, place - start});
    start = place;
    paid += change;
  }
  std::ranges::stable_sort(atoms, {}, &Atom::value);
  return empirical(thinned(atoms), std::nullopt);
}

}  // namespace tailbound::noise
