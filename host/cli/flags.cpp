#include "host/cli/flags.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::cli {
namespace {

void add_flag(CLI::App& app, const Flag& flag, const std::string& group) {
  const bool positional = !flag.name.starts_with('-');
  CLI::Option* option = nullptr;
  if (const auto* set = std::get_if<bool*>(&flag.target)) {
    option = app.add_flag(flag.name, **set, flag.help);
  } else {
    const auto fill = [&flag](const CLI::results_t& values) {
      // An unset shell variable must not pass for a flag that was left out.
      if (std::ranges::find(values, "") != values.end()) refuse("{}: its value is empty", flag.name);
      if (const auto* list = std::get_if<std::vector<std::string>*>(&flag.target)) {
        **list = values;
      } else if (values.size() > 1) {
        refuse("{} is given twice, as {} and as {}", flag.name, in_quotes(values[0]), in_quotes(values[1]));
      } else {
        *std::get<std::string*>(flag.target) = values.front();
      }
      return true;
    };
    option = app.add_option(flag.name, fill, flag.help)->type_name(flag.value)->take_all();
    if (positional && std::holds_alternative<std::vector<std::string>*>(flag.target))
      option->expected(1, -1)->allow_extra_args();
  }
  if (!positional) option->group(group);
}

}  // namespace

std::optional<std::string> parse_flags(const std::string& invocation, const Command& command, const Flags& shared,
                                       std::vector<std::string> arguments) {
  CLI::App app(command.summary, invocation);
  app.set_help_flag("-h,--help", "print this help")->group("Options");
  app.get_formatter()->column_width(32);
  app.allow_extras();
  for (const Flag& flag : command.flags) add_flag(app, flag, "Options");
  for (const Flag& flag : shared) add_flag(app, flag, "Output and hardware");
  std::string examples = "Examples:";
  for (const std::string& example : command.examples) examples += text_of("\n  {} {}", invocation, example);

  std::ranges::reverse(arguments);
  try {
    app.parse(arguments);
  } catch (const CLI::CallForHelp&) {
    return app.help() + examples + "\n";
  } catch (const CLI::ParseError& error) {
    refuse("{}; see {} --help", error.what(), invocation);
  }
  std::vector<std::string> extras = app.remaining();
  std::erase(extras, "--");
  if (!extras.empty()) refuse("{} is not expected; see {} --help", in_quotes(extras.front()), invocation);
  return std::nullopt;
}

}  // namespace tailbound::cli
