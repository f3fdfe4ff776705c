#include "host/noise/noise.hpp"

#include <glob.h>
#include <unistd.h>

#include <cmath>

#include "host/noise/detours.hpp"
#include "host/noise/families.hpp"
#include "support/base/archive.hpp"
#include "support/base/strings.hpp"

namespace tailbound::noise {
namespace {

const Key cv_key{"cv", {.high = 1e6}};

Noise parametric(const Family& family, const Settings& settings) {
  const std::string spec = settings.spec(family.name);
  const auto cv = settings.find("cv");
  if (cv.has_value() == settings.find("scale").has_value()) refuse("--noise {}: give one of cv= and scale=", spec);
  const Distribution standard = family.standard(settings);
  if (cv && std::isinf(standard.deviation)) {
    refuse("--noise {}: the variance is infinite, so there is no cv; give scale= in its place", spec);
  }
  Noise noise{.spec = spec,
              .columns = settings.columns("noise"),
              .work = [work = around_one(standard, cv ? *cv / standard.deviation : settings["scale"])](double) {
                return work;
              }};
  if (cv)
    noise.with_cv = [&family, settings](double value) { return parametric(family, settings.with(cv_key, value)); };
  return noise;
}

/// The file of that name, or else the files that it matches as a pattern, for a log kept as one file per rank.
std::vector<std::string> matching_files(const std::string& pattern) {
  if (access(pattern.c_str(), F_OK) == 0) return {pattern};
  glob_t found{};
  const bool any = glob(pattern.c_str(), 0, nullptr, &found) == 0;
  std::vector<std::string> files =
      any ? std::vector<std::string>(found.gl_pathv, found.gl_pathv + found.gl_pathc) : std::vector{pattern};
  globfree(&found);
  return files;
}

std::vector<Noise> read_trace(std::string_view text, std::vector<std::string>& warnings) {
  const auto all = read_settings("--noise trace", text,
                                 {{.name = "file", .required = true, .text = true},
                                  {.name = "tail", .choices = {"fit", "none"}},
                                  {.name = "suspects", .choices = {"keep", "drop"}},
                                  {.name = "time-column", .text = true},
                                  {.name = "rank-column", .text = true},
                                  {.name = "step-column", .text = true},
                                  {.name = "skip-steps", .domain = domains::count}});
  std::vector<Noise> noises;
  std::optional<logs::StepLog> log;
  for (const Settings& settings : all) {
    if (!log || settings.find("skip-steps")) {
      log = logs::read_step_log({matching_files(settings.text("file")), settings.text("rank-column"),
                                 settings.text("step-column"), settings.text("time-column"),
                                 static_cast<std::size_t>(settings.find("skip-steps").value_or(0)), "time-column="},
                                warnings);
    }
    const auto trace = std::make_shared<const Trace>(
        make_trace(log->name, model_log(*log, settings.text("suspects") != "drop", warnings),
                   settings.text("tail") != "none", warnings));
    noises.push_back({.spec = settings.spec("trace"),
                      .columns = settings.columns("noise"),
                      .work = [work = trace->residuals.distribution()](double) { return work; },
                      .trace = trace,
                      .fingerprint = checksum_of(trace->factors) ^ checksum_of(std::vector{trace->mean_s})});
  }
  return noises;
}

std::vector<Noise> read_os_noise(std::string_view text, std::vector<std::string>& warnings) {
  const Settings settings =
      read_settings("--noise detours", text, {{.name = "file", .required = true, .text = true}}).front();
  const auto trace = std::make_shared<const Detours>(read_detours(read_text_file(settings.text("file")), warnings));
  return {{.spec = settings.spec("detours"),
           .columns = settings.columns("noise"),
           .work = [trace](double mean_s) { return work_with_detours(*trace, mean_s); },
           .fingerprint = checksum_of(trace->places_s) ^ checksum_of(trace->durations_s)}};
}

}  // namespace

Trace make_trace(const std::string& name, logs::LogModel model, bool fit_tail, std::vector<std::string>& warnings) {
  const std::size_t samples = model.residuals.size();
  Trace trace{
      name, model.mean_s, model.factors(), model.suspects(), samples, Sample(std::move(model.residuals), fit_tail)};
  if (const auto& tail = trace.residuals.tail(); tail && tail->shape == heaviest_shape) {
    add_once(
        warnings,
        text_of("{}: the fitted tail is so heavy that it has almost no mean, and is held at a tail index of {:.3g}; "
                "compare with tail=none",
                name, 1 / heaviest_shape));
  }
  return trace;
}

std::vector<Noise> read_noise(std::string_view spec, std::vector<std::string>& warnings, bool cv_is_sought) {
  const auto [given, text] = split_spec(spec);
  if (given.empty()) refuse("--noise: {} names no family, as normal:cv=0.02 does", in_quotes(spec));
  std::vector<std::string> names;
  for (const Family& family : families()) names.push_back(family.name);
  names.insert(names.end(), {"trace", "detours"});
  const std::string name = choose("--noise", given, names);
  if (name == "trace") return read_trace(text, warnings);
  if (name == "detours") return read_os_noise(text, warnings);

  const Family& family = choose_entry("--noise", name, families());
  std::vector<Key> keys = family.shape_keys;
  keys.insert(keys.end(), {cv_key, {"scale", cv_key.domain}});
  std::vector<Noise> all;
  for (const Settings& settings : read_settings("--noise " + name, text, keys)) {
    all.push_back(parametric(family, cv_is_sought && !settings.find("scale") ? settings.with(cv_key, 0.0) : settings));
  }
  return all;
}

}  // namespace tailbound::noise
