#include "host/cli/completion.hpp"

#include "host/cli/flags.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::cli {

std::string completion_script(const std::string& shell, const std::string& program,
                              const std::vector<CommandInfo>& commands) {
  const std::string kind = choose("completion", shell, {"bash", "zsh", "fish"});
  std::vector<std::string> names;
  std::string cases;
  for (const CommandInfo& command : commands) {
    names.push_back(command.name);
    std::string words = "--help";
    std::string options = "-l help";
    for (const auto* parameters : {&command.parameters, &command.shared_parameters}) {
      for (const ParameterInfo& parameter : *parameters) {
        if (parameter.positional) continue;
        words += " " + flag_of(parameter.name);
        options += " -l " + flag_of(parameter.name).substr(2);
      }
    }
    cases += kind == "fish"
                 ? text_of("complete -c {} -n '__fish_seen_subcommand_from {}' {}\n", program, command.name, options)
                 : text_of("    {}) words='{}' ;;\n", command.name, words);
  }
  if (kind == "fish")
    return text_of("complete -c {} -n __fish_use_subcommand -f -a '{}'\n{}", program, join(names, " "), cases);
  return text_of(R"({0}_{1}() {{
  local word=${{COMP_WORDS[COMP_CWORD]}} words=
  case ${{COMP_WORDS[1]}} in
{2}  esac
  [[ $word == -* ]] || words=
  ((COMP_CWORD > 1)) || words='{3} completion --help --version'
  COMPREPLY=($(compgen -W "$words" -- "$word"))
}}
complete -o default -F _{1} {1}
)",
                 kind == "zsh" ? "autoload -U +X bashcompinit && bashcompinit\n" : "", program, cases,
                 join(names, " "));
}

}  // namespace tailbound::cli
