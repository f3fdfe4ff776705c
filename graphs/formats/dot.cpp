#include <algorithm>
#include <map>
#include <set>

#include "graphs/formats/codecs.hpp"
#include "graphs/formats/dot_tokens.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

constexpr int deepest_subgraph = 100;

class DotReader {
 public:
  explicit DotReader(GraphBuilder& builder) : builder_(builder), tokens_(builder.file()) {}

  void read() {
    strict_ = tokens_.take("strict");
    if (tokens_.take("digraph")) {
      builder_.warn("it is a digraph, and each edge is taken as one full-duplex link");
    } else {
      tokens_.expect("graph");
    }
    if (!tokens_.sees("{")) static_cast<void>(tokens_.take_name());
    read_body({}, 0);
    while (tokens_.take(";")) continue;
    if (!tokens_.at_end()) builder_.warn(tokens_.line(), "ignored all that follows the first graph");
  }

 private:
  /// The attributes that matter. As defaults, they last to the end of their subgraph.
  struct Attributes {
    std::optional<Role> role;
    std::optional<double> capacity;
    std::string label;
  };
  struct End {
    Vertex vertex;
    std::string port;
    bool operator==(const End&) const = default;
  };

  void set(Attributes& attributes, const std::string& key) {
    const std::size_t line = tokens_.line();
    const std::string value = tokens_.take_name();
    if (lower(key) == "role") attributes.role = builder_.role(value);
    if (lower(key) == "capacity") attributes.capacity = builder_.capacity(value, line);
    builder_.skip_attribute(key);
    if (key == "label" && value != "\\N") attributes.label = value;
    if (key == "unit_Bps") builder_.graph().unit_Bps = builder_.capacity(value, line);
  }

  Attributes read_attributes() {
    Attributes attributes;
    while (tokens_.take("[")) {
      while (!tokens_.take("]")) {
        const std::string key = tokens_.take_name();
        if (tokens_.take("=")) set(attributes, key);
        if (!tokens_.take(",")) tokens_.take(";");
      }
    }
    return attributes;
  }

  /// A subgraph, or nodes with commas between. Empty for a graph's `key=value`.
  std::vector<End> read_operand(const Attributes& defaults, int depth) {
    if (tokens_.take("subgraph") || tokens_.sees("{")) {
      const std::string name = tokens_.sees("{") ? "" : tokens_.take_name();
      std::vector<End> members = tokens_.sees("{") ? read_body(defaults, depth + 1) : subgraphs_[name];
      return name.empty() ? members : subgraphs_[name] = members;
    }
    std::vector<End> ends;
    do {
      const std::string name = tokens_.take_name();
      if (Attributes unused; tokens_.take("=")) return set(unused, name), ends;
      ends.push_back(
          {builder_.node(name, defaults.role.value_or(Role::endpoint)), tokens_.take(":") ? tokens_.take_name() : ""});
      if (tokens_.take(":")) static_cast<void>(tokens_.take_name());  // a compass point
    } while (tokens_.take(","));
    return ends;
  }

  void link_all(const std::vector<End>& tails, const std::vector<End>& heads, double capacity, std::size_t line) {
    const double count = static_cast<double>(tails.size()) * static_cast<double>(heads.size());
    if (count > 1)
      check_graph_size(text_of("{}:{}", builder_.file().name, line), 0,
                       count + static_cast<double>(builder_.graph().links.size()));
    for (const End& tail : tails) {
      for (const End& head : heads) {
        if (strict_ && !pairs_.emplace(std::minmax(tail.vertex, head.vertex)).second) continue;
        builder_.link({tail.vertex, head.vertex, capacity}, line, {tail.port, head.port});
      }
    }
  }

  /// Returns the nodes that it mentions.
  std::vector<End> read_body(Attributes defaults, int depth) {
    if (depth > deepest_subgraph)
      builder_.file().fault(tokens_.line(), "subgraphs nest deeper than the limit of {}", deepest_subgraph);
    std::vector<End> members;
    for (tokens_.expect("{"); !tokens_.take("}");) {
      check_cancelled();
      if (tokens_.take(";")) continue;
      if (tokens_.take("node") || tokens_.take("edge") || tokens_.take("graph")) {
        const Attributes given = read_attributes();
        defaults = {given.role ? given.role : defaults.role, given.capacity ? given.capacity : defaults.capacity};
        continue;
      }
      const std::size_t line = tokens_.line();
      std::vector<std::vector<End>> chain{read_operand(defaults, depth)};
      while (tokens_.take("--")) chain.push_back(read_operand(defaults, depth));
      const Attributes given = read_attributes();
      for (std::size_t i = 0; i < chain.size(); ++i) {
        if (i > 0) link_all(chain[i - 1], chain[i], given.capacity.value_or(defaults.capacity.value_or(1)), line);
        for (const End& end : chain[i]) {
          if (depth > 0) members.push_back({end.vertex, ""});
          if (chain.size() > 1) continue;
          if (given.role) builder_.graph().roles[end.vertex] = *given.role;
          builder_.set_label(end.vertex, given.label);
        }
      }
    }
    std::ranges::sort(members, {}, &End::vertex);
    members.erase(std::unique(members.begin(), members.end()), members.end());
    return members;
  }

  GraphBuilder& builder_;
  DotTokens tokens_;
  bool strict_ = false;
  std::set<std::pair<Vertex, Vertex>> pairs_;
  std::map<std::string, std::vector<End>> subgraphs_;
};

std::string dot_quoted(const std::string& text) {
  std::string result = "\"";
  for (const char c : text) result.append(c == '"' || c == '\\' ? "\\" : "") += c;
  return result + '"';
}

}  // namespace

bool is_dot(const TextFile& file) {
  try {
    DotTokens tokens(file);
    tokens.take("strict");
    if (!tokens.take("graph") && !tokens.take("digraph")) return false;
    if (!tokens.sees("{")) static_cast<void>(tokens.take_name());
    return tokens.sees("{");
  } catch (const InputError&) {
    return false;
  }
}

void read_dot(GraphBuilder& builder) { DotReader(builder).read(); }

std::string write_dot(const Graph& graph, Warnings& /*warnings*/) {
  std::string text = "graph fabric {\n";
  if (graph.unit_Bps > 0) text += text_of("  unit_Bps=\"{}\";\n", graph.unit_Bps);
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    check_cancelled_at(vertex);
    const std::string label = graph.label(vertex);
    text += text_of("  {} [role={}{}];\n", dot_quoted(graph.name(vertex)), name_of(graph.roles[vertex]),
                    label.empty() ? "" : ", label=" + dot_quoted(label));
  }
  const auto end = [&](Vertex vertex, const std::string& port) {
    return dot_quoted(graph.name(vertex)) + (port.empty() ? "" : ':' + dot_quoted(port));
  };
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    check_cancelled_at(i);
    const Link& link = graph.links[i];
    text += text_of("  {} -- {}{};\n", end(link.a, graph.ports_of(i).a), end(link.b, graph.ports_of(i).b),
                    link.capacity == 1 ? "" : text_of(" [capacity=\"{}\"]", link.capacity));
  }
  return text + "}\n";
}

}  // namespace tailbound::graphs
