#include "host/commands/noise_parameters.hpp"

#include <glob.h>
#include <unistd.h>

#include <array>

#include "host/logs/step_log.hpp"
#include "host/noise/noise.hpp"
#include "host/stragglers/method.hpp"
#include "kernels/engine.hpp"
#include "support/base/strings.hpp"
#include "support/text/text_file.hpp"

namespace tailbound::commands {
namespace {

/// The file that has that name, or else the files that the name matches as a pattern, for a log kept as one file per
/// rank.
std::vector<std::string> matching_paths(const std::string& pattern) {
  if (access(pattern.c_str(), F_OK) == 0) return {pattern};
  glob_t found{};
  std::vector<std::string> paths{pattern};
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) paths.assign(found.gl_pathv, found.gl_pathv + found.gl_pathc);
  globfree(&found);
  return paths;
}

std::vector<InputFile> matching_files(const Argument& argument, const std::string& pattern,
                                      const kernels::Engine& engine) {
  if (const auto contents = file_of(argument).contents) return {{pattern, contents}};
  const std::string agreed = engine.from_first([&] {
    std::vector<std::string> paths = matching_paths(pattern);
    return saved(paths);
  });
  std::vector<InputFile> files;
  for (const std::string& path : loaded<std::vector<std::string>>(agreed)) files.push_back({path});
  return files;
}

std::vector<Settings> trace_settings(const Argument& argument) {
  return read_settings(text_of("`noise=trace`"), split_spec(argument.text).settings,
                       {{.name = "file", .required = true, .text = true},
                        {.name = "tail", .choices = {"fit", "none"}},
                        {.name = "suspects", .choices = {"keep", "drop"}},
                        {.name = "time-column", .text = true},
                        {.name = "rank-column", .text = true},
                        {.name = "step-column", .text = true},
                        {.name = "skip-steps", .domain = domains::count},
                        {.name = "last", .domain = domains::positive_count},
                        {.name = "tp", .domain = domains::positive_count},
                        {.name = "pp", .domain = domains::positive_count},
                        {.name = "ranks-per-rack", .domain = domains::positive_count}});
}

Settings detour_settings(const Argument& argument) {
  return read_settings(text_of("`noise=detours`"), split_spec(argument.text).settings,
                       {{.name = "file", .required = true, .text = true}})
      .front();
}

std::vector<std::string> noise_paths(const Argument& argument) {
  const std::string name = lower(trim(split_spec(argument.text).name));
  try {
    if (name == "detours") return {detour_settings(argument).text("file")};
    return name == "trace" ? matching_paths(trace_settings(argument).front().text("file")) : std::vector<std::string>();
  } catch (InputError& error) {
    error.blame(argument.name);
    throw;
  }
}

std::optional<std::int64_t> count_in(const Settings& settings, const char* key) {
  const auto value = settings.find(key);
  return value ? std::optional(static_cast<std::int64_t>(*value)) : std::nullopt;
}

StepLog traced_log(const Argument& argument, const Settings& settings, kernels::Engine& engine) {
  const logs::StepRange range{static_cast<std::size_t>(count_in(settings, "skip-steps").value_or(0)),
                              count_in(settings, "last")};
  if (const auto* log = std::get_if<std::shared_ptr<const StepLog>>(&argument.data))
    return logs::tidied(**log, range, engine.warnings());
  return logs::read_log_files({.files = matching_files(argument, settings.text("file"), engine),
                               .rank_column = settings.text("rank-column"),
                               .step_column = settings.text("step-column"),
                               .time_column = settings.text("time-column"),
                               .skip_steps = range.skipped,
                               .last_steps = range.last},
                              "time-column=", engine);
}

std::vector<Noise> read_trace(const Argument& argument, Context& context) {
  std::vector<Noise> noises;
  std::optional<StepLog> log;
  for (const Settings& settings : trace_settings(argument)) {
    if (!log || settings.find("skip-steps") || settings.find("last"))
      log = traced_log(argument, settings, context.engine());
    const TraceOptions options{.fit_tail = settings.text("tail") != "none",
                               .keep_suspects = settings.text("suspects") != "drop",
                               .layout = {.tp = count_in(settings, "tp"),
                                          .pp = count_in(settings, "pp"),
                                          .ranks_per_rack = count_in(settings, "ranks-per-rack")}};
    noises.push_back(noise::renamed(Noise::from_log(*log, context, options), settings));
  }
  return noises;
}

Noise read_detour_spec(const Argument& argument, Context& context) {
  const Settings settings = detour_settings(argument);
  return noise::renamed(Noise::from_detours(read_detours({settings.text("file"), file_of(argument).contents}, context)),
                        settings);
}

std::string_view family_name(const Argument& spec, const char* parameter) {
  const std::string_view name = split_spec(spec.text).name;
  if (name.empty()) refuse("{}: {} names no family, as normal:cv=0.02 does", mention(parameter), in_quotes(spec.text));
  return name;
}

std::vector<Noise> read_family(const Argument& spec, const char* parameter, bool cv_is_sought) {
  const noise::Family& family = choose_entry(mention(parameter), family_name(spec, parameter), noise::families());
  std::vector<Noise> all;
  for (Settings settings :
       read_settings(noise::as_given(parameter, family.name), split_spec(spec.text).settings, keys_of(family))) {
    if (cv_is_sought && !settings.find("scale")) settings = settings.with(noise::cv_key, 0.0);
    all.push_back(parametric(family, settings, parameter));
  }
  return all;
}

Values rack_noise_values(const Argument& argument, const Inputs& /*inputs*/) {
  return values_of(read_family(argument, "rack_noise", false));
}

/// What `barrier --solve` seeks. `step` has a --solve of its own, with other names.
bool seeks(const Inputs& inputs, std::string_view target) {
  if (!inputs.offers("solve")) return false;
  const Arguments& solve = inputs.arguments("solve");
  return !solve.empty() && lower(trim(solve.front().text)) == target;
}

Values noise_values(const Argument& argument, const Inputs& inputs) {
  return values_of(read_noise(argument, inputs.context(), seeks(inputs, "cv")));
}

Values sick_values(const Argument& argument, const Inputs& inputs) {
  std::vector<Settings> all = read_settings(mention("sick"), argument.text, stragglers::sick_keys);
  for (Settings& settings : all) {
    if (seeks(inputs, "sick-prob") && !settings.find("count")) settings = settings.with(stragglers::sick_prob_key, 0.0);
    if (seeks(inputs, "sick-factor")) settings = settings.with(stragglers::sick_factor_key, 1.0);
  }
  if (!all.front().find("factor")) refuse("`sick`: factor= is missing from {}", in_quotes(argument.text));
  return values_of(all);
}

Values spike_values(const Argument& argument, const Inputs& /*inputs*/) {
  Values values;
  for (const Settings& settings : read_settings(mention("spike"), argument.text, stragglers::spike_keys))
    values.emplace_back(Spikes{.prob = settings["prob"], .delay_s = settings["delay"]});
  return values;
}

Values sync_values(const Argument& argument, const Inputs& /*inputs*/) {
  const auto [name, listed] = split_spec(argument.text);
  const stragglers::SyncPattern& pattern = choose_entry(mention("sync"), name, stragglers::sync_patterns());
  Values values;
  for (const Settings& settings : read_settings(text_of("`sync={}`", pattern.name), listed, pattern.keys))
    values.emplace_back(Sync{pattern.name, settings.numbers()});
  return values;
}

/// "pareto:alpha=,cv=", for the help.
std::string outline_of(const std::string& name, const std::vector<Key>& keys) {
  std::string outline = name;
  for (const Key& key : keys) {
    if (key.required) outline += text_of("{}{}=", outline == name ? ':' : ',', key.name);
  }
  return outline;
}

std::string noise_help() {
  std::vector<std::string> outlines;
  for (const noise::Family& family : noise::families()) {
    std::vector<Key> keys = family.shape_keys;
    keys.push_back({.name = "cv", .required = true});
    outlines.push_back(outline_of(family.name, keys));
  }
  return text_of(
      "the distribution of one rank's work: {}, where cv is the standard deviation over the mean and scale= may stand "
      "for it; "
      "trace:file= for a step log; or detours:file= for operating-system noise",
      alternatives(outlines));
}

std::string sync_help() {
  std::vector<std::string> outlines;
  for (const stragglers::SyncPattern& pattern : stragglers::sync_patterns())
    outlines.push_back(outline_of(pattern.name, pattern.keys));
  return "when ranks wait for each other: " + alternatives(outlines);
}

}  // namespace

std::vector<Noise> read_noise(const Argument& spec, Context& context, bool cv_is_sought) {
  const std::string_view given = family_name(spec, "noise");
  std::vector<std::string> known;
  for (const noise::Family& family : noise::families()) known.push_back(family.name);
  known.insert(known.end(), {"trace", "detours"});
  const std::string name = choose(mention("noise"), given, known);
  if (name == "trace") return read_trace(spec, context);
  if (name == "detours") return {read_detour_spec(spec, context)};
  return read_family(spec, "noise", cv_is_sought);
}

Parameters noise_parameters() {
  constexpr ParameterKind repeated = ParameterKind::repeated;
  Parameter noise = custom("noise", repeated, "SPEC", noise_values, noise_help())
                        .by_default("normal:cv=0.02")
                        .taking(ParameterData::log);
  noise.paths = noise_paths;
  return {
      noise,
      custom("sick", repeated, "SPEC", sick_values,
             "slow nodes: count=N,factor=X for lasting ones, or prob=P,factor=X[,episode=STEPS] for random ones"),
      custom("spike", repeated, "SPEC", spike_values, "rare delays of single ranks: prob=P,delay=TIME"),
      custom("sync", repeated, "SPEC", sync_values, sync_help()).by_default("barrier"),
      numbers("rank_spread", domains::non_negative, "the standard deviation of the ranks' lasting factors, such as 1%"),
      numbers("ranks_per_node", domains::positive_count, "the ranks that fall sick together (default 1)"),
      custom("rack_noise", repeated, "SPEC", rack_noise_values,
             "the distribution of a factor that all the ranks of a rack share in a step; any family of `noise`")
          .needs("ranks_per_rack"),
      numbers("ranks_per_rack", domains::positive_count, "the neighbouring ranks that share a draw of `rack_noise`")
          .needs("rack_noise")};
}

Parameters noise_parameters_without_sync() {
  Parameters parameters = noise_parameters();
  std::erase_if(parameters, [](const Parameter& parameter) { return parameter.info.name == "sync"; });
  return parameters;
}

Parameters pipeline_noise_parameters() {
  return noise_parameters_without_sync() +
         Parameters{words("noise_lasts", noise_lasts_names,
                          "how long a rank keeps a draw of `noise`: for a step or for an operation")
                        .by_default("step"),
                    numbers("steps", domains::positive_count, "the steps to simulate")};
}

bool asks_for_noise(const Inputs& inputs) {
  return std::ranges::any_of(std::array{"noise", "sick", "spike", "rank_spread", "rack_noise"},
                             [&](const char* name) { return inputs.given(name); });
}

Parameters sampling_parameters() {
  return {
      word("method", stragglers::method_names, "auto, exact, order (one draw per step) or direct (one draw per rank)")
          .by_default("auto"),
      numbers("steps", domains::positive_count, "the steps to simulate")};
}

BarrierModel fleet_model(const Point& point) {
  BarrierModel model{.noise = point.get<Noise>("noise"),
                     .rank_spread = point.find("rank_spread"),
                     .ranks_per_node = point.find<std::int64_t>("ranks_per_node"),
                     .spike = point.find<Spikes>("spike"),
                     .steps = point.find<std::int64_t>("steps")};
  if (const auto sick = point.find<Settings>("sick")) {
    model.sick = SickNodes{.prob = sick->find("prob"), .factor = (*sick)["factor"], .episode = sick->find("episode")};
    if (const auto count = sick->find("count")) model.sick->count = static_cast<std::int64_t>(*count);
  }
  if (const auto racks = point.find<Noise>("rack_noise")) model.racks = {*racks, point.count("ranks_per_rack")};
  return model;
}

BarrierModel noise_model(const Point& point) {
  BarrierModel model = fleet_model(point);
  model.sync = point.get<Sync>("sync");
  model.method = point.get<BarrierMethod>("method");
  return model;
}

BarrierCase barrier_case(const BarrierModel& model, const BarrierRun& run) {
  return {.model = model, .run = run, .sick = model.sick ? stragglers::settings_of(*model.sick) : Settings()};
}

const Columns<BarrierCase>& barrier_input_columns() {
  using Case = const BarrierCase&;
  static const Columns<BarrierCase> columns{
      {"ranks", Input{"ranks"}, [](Case c) { return c.model.ranks; }},
      {"noise", Input{"noise"}, [](Case c) { return c.model.noise.spec(); }},
      {"noise_*", Input{"noise"}, [](Case c) { return c.model.noise.definition().settings; }},
      {"mean_s", Input{"mean"}, [](Case c) { return c.run.mean_s; }},
      {"rank_spread", Input{"rank_spread"}, [](Case c) { return IfGiven{c.model.rank_spread}; }},
      {"ranks_per_node", Input{"ranks_per_node"}, [](Case c) { return IfGiven{c.model.ranks_per_node}; }},
      {"sick_*", Input{"sick"}, &BarrierCase::sick},
      {"spike_*", Input{"spike"},
       [](Case c) { return c.model.spike ? stragglers::settings_of(*c.model.spike) : Settings(); }},
      {"rack_noise", Input{"rack_noise"},
       [](Case c) { return IfGiven{c.model.racks ? std::optional(c.model.racks->noise.spec()) : std::nullopt}; }},
      {"rack_noise_*", Input{"rack_noise"},
       [](Case c) { return c.model.racks ? c.model.racks->noise.definition().settings : Settings(); }},
      {"ranks_per_rack", Input{"ranks_per_rack"},
       [](Case c) { return IfGiven{c.model.racks ? std::optional(c.model.racks->ranks_per_rack) : std::nullopt}; }},
      {"sync", Input{"sync"}, [](Case c) { return stragglers::settings_of(c.model.sync).spec(c.model.sync.pattern); }},
      {"sync_*", Input{"sync"}, [](Case c) { return stragglers::settings_of(c.model.sync); }},
      {"sync_grid", "The sides of a halo's grid, as near a cube as the ranks allow",
       [](Case c) { return only_if(!c.run.grid.empty(), stragglers::grid_text(c.run.grid)); }},
      {"restart_s", Input{"restart"}, [](Case c) { return IfGiven{c.model.restart_s}; }},
      {"budget", Input{"budget"}, [](Case c) { return IfGiven{c.budget}; }},
      {"method", "The method that ran: exact, order or direct",
       [](Case c) { return stragglers::method_names[static_cast<std::size_t>(c.run.method)]; }},
      {"steps", Input{"steps"}, [](Case c) { return c.run.steps; }}};
  return columns;
}

const Columns<BarrierCase>& fleet_columns() {
  static const Columns<BarrierCase> columns = barrier_input_columns().showing(
      {"noise", "rank_spread", "ranks_per_node", "sick", "spike", "rack_noise", "ranks_per_rack"});
  return columns;
}

}  // namespace tailbound::commands
