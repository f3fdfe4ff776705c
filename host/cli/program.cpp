#include "host/cli/program.hpp"

#include <unistd.h>

#include "host/cli/flags.hpp"
#include "host/cli/invocation.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace tailbound::cli {
namespace {

std::vector<Command> all_commands() {
  std::vector<Command> all;
  for (const auto& group : {straggler_commands(), topology_commands(), cost_commands(), machine_commands()}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "What stragglers cost at a barrier, and how fast a network can exchange all-to-all\n"
      "Usage: tailbound COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += text_of("  {:<12}{}\n", command.name, command.summary);
  return text +
         "\nExamples:\n  tailbound barrier --ranks 100k --noise pareto:alpha=3,cv=0.02\n"
         "  tailbound aas torus:32x32x32 --size 1MiB --bandwidth 400Gb/s\n  tailbound barrier --help\n  tailbound "
         "--version\n";
}

Format format_of(const std::string& asked, const std::string& out) {
  std::string name = asked.empty() ? "" : choose("--format", asked, {"table", "csv", "json"});
  if (name.empty() && lower(out).ends_with(".json")) name = "json";
  if (name.empty() && (out.empty() ? isatty(STDOUT_FILENO) != 0 : lower(out).ends_with(".txt"))) name = "table";
  if (name == "table") return Format::table;
  return name == "json" ? Format::json : Format::csv;
}

/// Only `selfcheck` has rows that can fail.
bool any_failed(const Table& table) {
  if (std::ranges::find(table.columns(), "result") == table.columns().end()) return false;
  for (std::size_t row = 0; row < table.size(); ++row) {
    if (table.text(row, "result") == "fail") return true;
  }
  return false;
}

int run_command(const Command& command, Invocation& invocation, const std::vector<std::string>& arguments) {
  std::string format;
  std::string out;
  Flags shared{
      {"--format", &format, "NAME", "table, csv or json (default: a table on a terminal, else csv)"},
      {"--out", &out, "FILE", "write the rows there (.csv, .json or .txt), and a record of the run beside them"}};
  if (command.heavy) shared = shared + invocation.hardware_flags();
  if (const auto help = parse_flags("tailbound " + command.name, command, shared, arguments)) {
    print(*help);
    return 0;
  }
  if (out == "-") out.clear();
  const Format chosen = format_of(format, out);
  if (!out.empty()) Invocation::check_destination(out);
  const Report report = invocation.run(command);
  if (out.empty()) {
    print(render(report.table, chosen));
  } else {
    invocation.save(report, out, chosen);
  }
  return any_failed(report.table) ? 1 : 0;
}

}  // namespace

int program_main(int argc, const char* const* argv) {
  return guarded([&] {
    Invocation invocation(argc, argv);
    std::vector<std::string> arguments = invocation.arguments();
    if (arguments.size() == 2 && arguments[0] == "help") arguments = {arguments[1], "--help"};
    const std::string first = arguments.empty() ? "" : arguments[0];
    const std::vector<Command> commands = all_commands();
    if (trim(first).empty()) refuse("a command is missing; see tailbound --help");
    if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
      print(first == "--version" ? text_of("tailbound {}\n", version()) : overview(commands));
      return 0;
    }
    return run_command(choose_entry("the command", first, commands), invocation,
                       {arguments.begin() + 1, arguments.end()});
  });
}

}  // namespace tailbound::cli
