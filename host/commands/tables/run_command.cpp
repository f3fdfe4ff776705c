// From arguments to a report, for any command.

#include "host/commands/tables/destinations.hpp"
#include "host/commands/tables/presentation.hpp"
#include "host/commands/tables/shared_parameters.hpp"
#include "host/migrations/checkpoint_migration.hpp"
#include "host/migrations/network_migration.hpp"
#include "kernels/backends/registry.hpp"
#include "kernels/engine.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::commands {

const std::vector<Command>& all_commands() {
  static const std::vector<Command> table = [] {
    std::vector<Command> all;
    const auto add = [&](const char* question, std::initializer_list<Command> commands) {
      for (const Command& command : commands) all.emplace_back(command).question = question;
    };
    add("What do stragglers cost?", {barrier_command(), pipeline_command(), diagnose_command()});
    add("How fast can a network possibly be?", {topology_command(), distances_command(), aas_command()});
    add("How long does traffic really take?",
        {flows_command(), packets_command(), collective_command(), calibrate_command()});
    add("How long does a job take?",
        {train_command(), replay_command(), step_command(), goodput_command(), scaling_command(), partition_command()});
    add("What does this machine have?", {devices_command(), selfcheck_command(), measure_command()});
    return all;
  }();
  return table;
}

namespace {

/// The command line that a checkpoint belongs to: toggles, positional arguments, and then the others.
std::string checkpoint_identity(const Command& command, const Arguments& arguments, std::uint64_t seed) {
  std::string toggles;
  std::string positionals;
  std::string others;
  for (const Parameter& parameter : command.parameters) {
    const std::string flag = Message(mention(parameter.info.name)).text(Naming::flags);
    for (const Argument& argument : arguments) {
      if (argument.name != parameter.info.name) continue;
      if (parameter.info.kind == ParameterKind::toggle) {
        toggles += " " + flag;
        break;
      }
      (parameter.info.positional ? positionals : others) +=
          text_of("{} {}", parameter.info.positional ? "" : " " + flag, argument.text);
    }
  }
  return text_of("{}{}{}{} --seed {}", command.name, toggles, positionals, others, seed);
}

bool runs_kernels(const Command& command, const Arguments& arguments) {
  return command.uses_backend &&
         (command.backend_needs.empty() || std::ranges::count(arguments, command.backend_needs, &Argument::name) > 0);
}

/// A command that runs no kernel takes the hardware parameters, so that a script can give all commands the same, but
/// does not insist on the devices that they name.
RunOptions without_devices(RunOptions options) {
  static_cast<void>(kernels::asked_backend(options));  // refuses a name that is not known
  options.backend = "auto";
  options.devices.clear();
  return options;
}

Report answer(const Command& command, Arguments arguments, RunOptions options) {
  for (Argument& argument : arguments) {
    for (const Parameter& parameter : command.parameters) {
      if (!argument.name.empty() && argument.name == parameter.info.alias) argument.name = parameter.info.name;
    }
  }
  const Parameters shared_table = shared_parameters(command);
  const Inputs shared(shared_table, take_arguments(shared_table, arguments));
  check_column_names(command, shared);
  options = with_hardware(options, shared);
  if (command.resumable) options.checkpoint = shared.find<std::string>("checkpoint").value_or(options.checkpoint);
  if (!options.cluster || options.cluster->rank() == 0)
    refuse_overwriting(command, arguments, {{options.checkpoint, mention("checkpoint")}});
  const std::string checkpoint = command.resumable ? std::exchange(options.checkpoint, "") : "";
  Context context(runs_kernels(command, arguments) ? options : without_devices(options));
  if (!checkpoint.empty()) {
    const auto migrate = [&](Checkpoint& stored, std::size_t next_job) {
      context.runtime().cache<migrations::CheckpointMigration>().revise(stored, next_job, context);
      context.runtime().cache<migrations::NetworkMigration>().revise(stored);
    };
    context.runtime().open_checkpoint({checkpoint, checkpoint_identity(command, arguments, options.seed), migrate});
  }
  std::optional<Inputs> inputs;
  Report report;
  try {
    const auto call = context.runtime().enter();
    inputs.emplace(command.parameters, arguments, &context).show_only(shown_columns(command, shared));
    command.run(*inputs, report);
  } catch (const Cancelled&) {
    context.runtime().save_and_stop();
  }
  context.engine().conclude();
  for (const std::string& label : inputs->unused())
    context.runtime().warnings().add("unused-parameter", text_of("{} is not used with these other arguments", label));
  present(command, *inputs, shared, report);
  report.append(context);
  return report;
}

}  // namespace
}  // namespace tailbound::commands

namespace tailbound {

const std::vector<CommandInfo>& command_tables() {
  static const std::vector<CommandInfo> table = [] {
    std::vector<CommandInfo> infos;
    for (const commands::Command& command : commands::all_commands()) {
      infos.push_back({.name = command.name,
                       .question = command.question,
                       .summary = command.summary,
                       .examples = command.examples,
                       .parameters = infos_of(command.parameters),
                       .shared_parameters = infos_of(shared_parameters(command)),
                       .columns = command.columns,
                       .has_plot = !command.pictures.empty(),
                       .needs_launch = command.needs_launch});
    }
    return infos;
  }();
  return table;
}

Report run_command(const std::string& command, const Arguments& arguments, const RunOptions& options, Naming naming) {
  try {
    if (trim(command).empty()) refuse("a command is missing");
    return commands::answer(choose_entry("the command", command, commands::all_commands()), arguments, options);
  } catch (Error& error) {
    error.set_naming(naming);
    throw;
  }
}

}  // namespace tailbound
