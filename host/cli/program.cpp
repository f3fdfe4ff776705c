#include "host/cli/program.hpp"

#include <unistd.h>

#include "host/cli/completion.hpp"
#include "host/cli/flags.hpp"
#include "host/cli/plots.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "support/text/atomic_file.hpp"

namespace tailbound::cli {
namespace {

/// Where the rows go.
struct Output {
  std::string format, out, plot;
};

std::vector<Command> all_commands(const Program& program) {
  std::vector<Command> all;
  for (const auto& group :
       {straggler_commands(), topology_commands(), cost_commands(), machine_commands(), program.more_commands}) {
    all.insert(all.end(), group.begin(), group.end());
  }
  return all;
}

Flags shared_flags(const Command& command, Output& output, Invocation& invocation) {
  Flags flags{{"--format", &output.format, "NAME", "table, csv or json (default: a table on a terminal, else csv)"},
              {"--out", &output.out, "FILE",
               "write the rows there (.csv, .json or .txt), and a record of the run beside them"}};
  if (has_plot(command.name)) flags.push_back({"--plot", &output.plot, "FILE", "draw them (.svg, .png or .pdf)"});
  if (command.resumable) flags.push_back(invocation.checkpoint_flag());
  return command.heavy ? flags + invocation.hardware_flags() : flags;
}

std::string overview(const std::string& name, const std::vector<Command>& commands) {
  std::string list;
  for (const Command& command : commands) list += text_of("  {:<12}{}\n", command.name, command.summary);
  return text_of(
      "What stragglers cost at a barrier, and how fast a network can exchange all-to-all\nUsage: {0} COMMAND "
      "[OPTIONS]\n\nCommands:\n{1}"
      "  completion  Print a completion script for bash, zsh or fish\n\nExamples:\n  {0} barrier --ranks 100k --noise "
      "pareto:alpha=3,cv=0.02\n"
      "  {0} aas torus:32x32x32 --size 1MiB --bandwidth 400Gb/s\n  {0} barrier --help\n  {0} --version\n",
      name, list);
}

Format format_of(const std::string& asked, const std::string& out) {
  std::string name = asked.empty() ? "" : choose("--format", asked, {"table", "csv", "json"});
  if (name.empty() && lower(out).ends_with(".json")) name = "json";
  if (name.empty() && (out.empty() ? isatty(STDOUT_FILENO) != 0 : lower(out).ends_with(".txt"))) name = "table";
  if (name == "table") return Format::table;
  return name == "json" ? Format::json : Format::csv;
}

/// Only `selfcheck` has rows that can fail.
bool any_failed(const Command& command, const Table& table) {
  return command.name == "selfcheck" &&
         table.select({"result"}, [&](std::size_t row) { return table.text(row, "result") == "fail"; }).size() > 0;
}

int run_command(const Program& program, const Command& command, Invocation& invocation,
                const std::vector<std::string>& arguments) {
  Output output;
  if (const auto help = parse_flags(program.name + " " + command.name, command,
                                    shared_flags(command, output, invocation), arguments)) {
    if (invocation.leads()) print(*help);
    return 0;
  }
  if (output.out == "-") output.out.clear();
  // A launcher's terminal says nothing of where the rows end up.
  const Format format = program.launch && output.out.empty() && output.format.empty()
                            ? Format::csv
                            : format_of(output.format, output.out);
  invocation.check_destinations(output.out, output.plot);
  const Report report = invocation.run(command);
  if (!invocation.leads()) return 0;
  if (output.out.empty()) {
    print(render(report.table, format));
  } else {
    invocation.save(report, output.out, format);
  }
  const Table& drawn = report.detail.size() > 0 ? report.detail : report.table;
  if (!output.plot.empty()) save_plot(drawn, plot_for(command.name, drawn), output.plot);
  return any_failed(command, report.table) ? 1 : 0;
}

/// What is asked of the program itself; nothing if a command is.
std::optional<std::string> about(const Program& program, std::vector<Command> commands, Invocation& invocation) {
  const std::vector<std::string>& arguments = invocation.arguments();
  const std::string first = arguments.empty() ? "" : arguments[0];
  if (trim(first).empty()) refuse("a command is missing; see {} --help", program.name);
  if (first == "--version") return text_of("tailbound {}\n", version());
  if (first == "--help" || first == "-h" || (first == "help" && arguments.size() != 2) ||
      (first == "completion" && arguments.back() == "--help")) {
    return overview(program.name, commands);
  }
  if (first != "completion") return std::nullopt;
  Output output;
  for (Command& command : commands) command.flags = command.flags + shared_flags(command, output, invocation);
  return completion_script(arguments.size() > 1 ? arguments[1] : "", program.name, commands);
}

}  // namespace

int program_main(const Program& program, int argc, const char* const* argv) {
  return guarded(program.launch.get(), [&] {
    Invocation invocation(argc, argv, program.launch);
    const std::vector<Command> commands = all_commands(program);
    if (const auto text = about(program, commands, invocation)) {
      if (invocation.leads()) print(*text);
      return 0;
    }
    std::vector<std::string> arguments = invocation.arguments();
    if (arguments[0] == "help") arguments = {arguments[1], "--help"};
    return run_command(program, choose_entry("the command", arguments[0], commands), invocation,
                       {arguments.begin() + 1, arguments.end()});
  });
}

}  // namespace tailbound::cli
