// Slurm's topology.conf, and what `scontrol show topology` prints.

#include <algorithm>
#include <map>

#include "graphs/formats/codecs.hpp"
#include "graphs/formats/slurm_tree.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

struct Statement {
  std::size_t line;
  std::map<std::string, std::string> values;  // by key, in lower case
};

Statement read_statement(const TextFile& file, std::string_view text, std::size_t line) {
  Statement statement{line, {}};
  for (text = trim(text); !text.empty(); text = trim(text)) {
    const std::size_t equals = text.find('=');
    const std::string key = lower(trim(text.substr(0, equals)));
    if (equals == std::string_view::npos || key.empty() || !std::ranges::all_of(key, is_letter))
      file.fault(line, "{} is not Key=value", in_quotes(text));
    text = trim(text.substr(equals + 1));
    // Blanks end a value, except after a comma, as where a line was continued.
    std::string& value = statement.values[key];
    for (; !text.empty() && (!is_blank(text.front()) || value.ends_with(',')); text.remove_prefix(1)) {
      if (text.front() != '"' && !is_blank(text.front())) value += text.front();
    }
  }
  return statement;
}

std::vector<Statement> read_statements(const TextFile& file) {
  std::vector<Statement> statements;
  std::string joined;
  std::size_t first_line = 0;
  for (Lines lines(file.text); lines.next();) {
    std::string_view text = lines.text().substr(0, lines.text().find('#'));
    text = text.substr(0, text.find_last_not_of(" \t") + 1);
    if (contains(text, "scontrol show")) continue;  // the command was pasted too
    if (joined.empty()) first_line = lines.number();
    joined += text.substr(0, text.size() - (text.ends_with('\\') ? 1 : 0));
    if (text.ends_with('\\') || trim(joined).empty()) continue;
    statements.push_back(read_statement(file, joined, first_line));
    joined.clear();
  }
  if (!trim(joined).empty()) statements.push_back(read_statement(file, joined, first_line));
  return statements;
}

}  // namespace

bool is_slurm(const TextFile& file) {
  for (WordLines lines(file); lines.next() && lines.number() < 10 * recognised_lines;) {
    const std::size_t equals = lines.text().find('=');
    if (equals != std::string_view::npos &&
        is_one_of(lower(trim(lines.text().substr(0, equals))),
                  {"switchname", "blockname", "blocksizes", "ringname", "torusname", "aggregatedblock"}))
      return true;
  }
  return false;
}

void read_slurm(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  std::vector<SlurmSwitch> switches;
  for (auto& [line, values] : read_statements(file)) {
    for (const auto& [key, value] : values) {
      for (const char* plugin : {"block", "ring", "torus"}) {
        if (key.starts_with(plugin)) refuse_slurm_plugin(file, line, plugin);
      }
    }
    for (const auto& [key, value] : values) {
      if (key == "linkspeed") builder.warn("ignored LinkSpeed, which has no unit");
      if (!is_one_of(key, {"switchname", "level", "linkspeed", "nodes", "switches"}))
        file.fault(line, "the key {} is not known", in_quotes(key));
    }
    const auto list = [](const std::string& text) { return text == "(null)" ? "" : text; };
    switches.push_back({line, values["switchname"], list(values["nodes"]), list(values["switches"])});
    if (values.contains("level")) switches.back().level = builder.whole("the level", values["level"], line, 0, 1000);
  }
  build_slurm_tree(switches, builder);
}

}  // namespace tailbound::graphs
