// Slurm's topology.conf, and what `scontrol show topology` prints.

#include <algorithm>
#include <map>
#include <set>

#include "graphs/formats/codecs.hpp"
#include "support/base/strings.hpp"
#include "support/text/host_list.hpp"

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
  for (WordLines lines(file); lines.next() && lines.number() < 10'000;) {
    const std::string first = lower(lines.words().front());
    if (lines.text().find('=') != std::string_view::npos &&
        (first.starts_with("switchname") || first.starts_with("blockname")))
      return true;
  }
  return false;
}

void read_slurm(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  std::vector<Statement> statements = read_statements(file);
  for (auto& [line, values] : statements) {
    if (values.contains("blockname") || values.contains("blocksizes")) {
      file.fault(line, "the block plug-in describes no links; give the tree plug-in's file, or an ibnetdiscover dump");
    }
    const std::string& name = values["switchname"];
    if (name.empty() || builder.names().find(name))
      file.fault(line, "SwitchName={} is missing or was given before", in_quotes(name));
    builder.node(name, Role::network_switch);
  }
  std::set<std::pair<Vertex, Vertex>> linked;
  for (Vertex parent = 0; parent < statements.size(); ++parent) {
    auto& [line, values] = statements[parent];
    // scontrol lists every node below an upper switch too.
    if (values.contains("level") && !values["switches"].empty()) values.erase("nodes");
    for (const auto& [key, list] : values) {
      if (key == "switchname" || key == "level") continue;
      if (key == "linkspeed") builder.warn("ignored LinkSpeed, which has no unit");
      if (key == "linkspeed") continue;
      if (key != "nodes" && key != "switches") file.fault(line, "the key {} is not known", in_quotes(key));
      for (const std::string& name : expand_host_list(text_of("{}:{}", file.name, line), list)) {
        const Vertex child = builder.node(name);
        if ((child < statements.size()) != (key == "switches")) {
          file.fault(line, "{} {}", in_quotes(name),
                     key == "nodes" ? "is a switch, and is listed among Nodes" : "has no SwitchName line");
        }
        if (linked.insert(std::minmax(parent, child)).second) builder.link({child, parent}, line);
      }
      if (static_cast<double>(linked.size()) > 2 * most_hosts)
        file.fault(line, "the file makes more links than the limit of {}", number_text(2 * most_hosts));
    }
  }
  builder.warn(
      "topology.conf has no link counts, so one link is assumed wherever it joins two things; real uplinks are usually "
      "more");
}

}  // namespace tailbound::graphs
