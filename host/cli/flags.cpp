#include "host/cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>
#include <map>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::cli {
namespace {

constexpr std::size_t flag_width = 32;
constexpr std::size_t help_width = 80;

/// Breaks long lines at blanks.
std::string wrapped(std::string text) {
  std::size_t line_start = 0;
  std::size_t last_blank = 0;
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text[i] == '\n') line_start = i + 1;
    if (text[i] == ' ') last_blank = i;
    if (i < line_start + help_width || last_blank <= line_start) continue;
    text[last_blank] = '\n';
    line_start = last_blank + 1;
  }
  return text;
}

CLI::Option* add_option(CLI::App& app, const ParameterInfo& parameter, const std::string& group) {
  const std::string help = wrapped(parameter.help.text(Naming::flags));
  const std::string name =
      parameter.positional ? parameter.value_name
                           : flag_of(parameter.name) + (parameter.alias.empty() ? "" : "," + flag_of(parameter.alias));
  if (parameter.kind == ParameterKind::toggle) return app.add_flag(name, help)->take_all()->group(group);
  CLI::Option* option = app.add_option(name, CLI::callback_t(), help)->take_all();
  if (!parameter.positional) return option->type_name(value_name_of(parameter))->group(group);
  return parameter.kind == ParameterKind::repeated ? option->expected(1, -1)->allow_extra_args() : option;
}

/// A toggle may be written as --best=false.
bool is_set(const CLI::Option& toggle) {
  try {
    return toggle.as<std::vector<bool>>().back();
  } catch (const CLI::ParseError&) {
    refuse("{}: {} is neither true nor false", toggle.get_name(), in_quotes(toggle.results().back()));
  }
}

}  // namespace

std::string flag_of(const std::string& parameter) { return Message(mention(parameter)).text(Naming::flags); }

std::string value_name_of(const ParameterInfo& parameter) {
  return parameter.value_name + (parameter.kind == ParameterKind::list ? ",..." : "");
}

ParsedFlags parse_flags(const std::string& invocation, const CommandInfo& command, std::vector<std::string> words) {
  CLI::App app(command.summary, invocation);
  app.set_help_flag("-h,--help", "print this help")->group("Options");
  app.get_formatter()->column_width(flag_width);
  app.allow_extras();
  std::map<const CLI::Option*, const ParameterInfo*> waiting;
  for (const ParameterInfo& parameter : command.parameters) waiting[add_option(app, parameter, "Options")] = &parameter;
  for (const ParameterInfo& parameter : command.shared_parameters)
    waiting[add_option(app, parameter, "Output and hardware")] = &parameter;
  std::string examples = "Examples:";
  for (const std::string& example : command.examples) examples += text_of("\n  {} {}", invocation, example);

  std::ranges::reverse(words);
  try {
    app.parse(words);
  } catch (const CLI::CallForHelp&) {
    return {.help = app.help() + examples + "\n"};
  } catch (const CLI::ParseError& error) {
    refuse("{}; see {} --help", error.what(), invocation);
  }
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (!extras.empty()) refuse("{} is not expected; see {} --help", in_quotes(extras.front()), invocation);

  ParsedFlags parsed;
  for (const CLI::Option* option : app.parse_order()) {
    const auto entry = waiting.extract(option);
    if (entry.empty()) continue;
    const ParameterInfo& parameter = *entry.mapped();
    if (parameter.kind != ParameterKind::toggle) {
      for (const std::string& text : option->results()) parsed.arguments.push_back({parameter.name, text});
    } else if (is_set(*option)) {
      parsed.arguments.push_back({parameter.name});
    }
  }
  return parsed;
}

}  // namespace tailbound::cli
