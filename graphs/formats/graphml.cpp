#include <map>
#include <pugixml.hpp>

#include "graphs/formats/codecs.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

/// Without its namespace's prefix.
std::string_view tag_of(pugi::xml_node element) {
  const std::string_view name = element.name();
  return name.substr(name.find(':') + 1);
}

/// Gathers the elements of each kind, at any depth.
struct Elements : pugi::xml_tree_walker {
  std::map<std::string, std::vector<pugi::xml_node>, std::less<>> by_tag{
      {"graph", {}}, {"key", {}}, {"node", {}}, {"edge", {}}, {"hyperedge", {}}};

  bool for_each(pugi::xml_node& element) override {
    if (const auto kind = by_tag.find(tag_of(element)); kind != by_tag.end()) kind->second.push_back(element);
    return true;
  }

  /// The value, or else the default, of the attribute that keys call `name`.
  [[nodiscard]] std::string_view data(pugi::xml_node element, std::string_view name) const {
    const auto keys = keys_by_name.find(std::pair(tag_of(element), name));
    if (keys == keys_by_name.end()) return {};
    for (const pugi::xml_node child : element.children()) {
      if (std::string_view(child.attribute("key").value()) == keys->second.attribute("id").value())
        return child.child_value();
    }
    return keys->second.child("default").child_value();
  }

  std::map<std::pair<std::string_view, std::string_view>, pugi::xml_node> keys_by_name;
};

/// Line numbers for offsets that mostly ascend.
class LineCounter {
 public:
  explicit LineCounter(std::string_view text) : text_(text) {}

  std::size_t at(std::ptrdiff_t offset) {
    const std::size_t end = std::min<std::size_t>(offset, text_.size());
    if (end < counted_) counted_ = 0, line_ = 1;
    line_ += std::ranges::count(text_.substr(counted_, end - counted_), '\n');
    counted_ = end;
    return line_;
  }

 private:
  std::string_view text_;
  std::size_t counted_ = 0;
  std::size_t line_ = 1;
};

void find_keys(Elements& elements, GraphBuilder& builder) {
  for (const pugi::xml_node key : elements.by_tag["key"]) {
    const std::string name = lower(key.attribute("attr.name").as_string(key.attribute("id").value()));
    const std::string_view owner = key.attribute("for").as_string("all");
    if (owner == "edge" || owner == "all") builder.skip_attribute(name);
    for (const auto& known : {std::pair<std::string_view, std::string_view>{"node", "role"},
                              {"node", "label"},
                              {"node", "name"},
                              {"edge", "capacity"},
                              {"graph", "unit_bps"}}) {
      if (name == known.second && (owner == known.first || owner == "all")) elements.keys_by_name[known] = key;
    }
  }
}

}  // namespace

bool is_graphml(const TextFile& file) {
  const std::size_t start = file.text.find_first_not_of(" \t\n");
  return start != std::string::npos && file.text[start] == '<' &&
         (file.text.find("graphml") != std::string::npos || file.text.compare(start, 5, "<?xml") == 0);
}

void read_graphml(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  LineCounter lines(file.text);
  pugi::xml_document document;
  const pugi::xml_parse_result parsed =
      document.load_buffer(file.text.data(), file.text.size(), pugi::parse_default, pugi::encoding_utf8);
  if (!parsed) file.fault(lines.at(parsed.offset), "this is not well-formed XML: {}", lower(parsed.description()));
  Elements elements;
  document.traverse(elements);
  find_keys(elements, builder);
  if (!elements.by_tag["hyperedge"].empty()) builder.warn("dropped its hyperedges");

  for (const pugi::xml_node graph : elements.by_tag["graph"]) {
    const std::string_view unit = trim(elements.data(graph, "unit_bps"));
    if (!unit.empty()) builder.graph().unit_Bps = builder.capacity(unit, lines.at(graph.offset_debug()));
  }
  for (const pugi::xml_node node : elements.by_tag["node"]) {
    const std::string_view id = node.attribute("id").value();
    if (id.empty() || builder.names().find(id))
      file.fault(lines.at(node.offset_debug()), "a node's id {} is empty or used twice", in_quotes(id));
    const Vertex vertex = builder.node(id, builder.role(elements.data(node, "role")));
    for (const char* attribute : {"name", "label"}) builder.set_label(vertex, elements.data(node, attribute));
  }
  for (const pugi::xml_node edge : elements.by_tag["edge"]) {
    check_cancelled();
    const std::size_t line = lines.at(edge.offset_debug());
    const auto end = [&](const char* attribute) {
      const auto vertex = builder.names().find(edge.attribute(attribute).value());
      if (!vertex)
        file.fault(line, "an edge's {} {} is not a node of the file", attribute,
                   in_quotes(edge.attribute(attribute).value()));
      return *vertex;
    };
    const std::string_view capacity = trim(elements.data(edge, "capacity"));
    builder.link({end("source"), end("target"), capacity.empty() ? 1 : builder.capacity(capacity, line)}, line,
                 {edge.attribute("sourceport").value(), edge.attribute("targetport").value()});
  }
}

std::string write_graphml(const Graph& graph, Warnings& /*warnings*/) {
  pugi::xml_document document;
  const auto add = [](pugi::xml_node parent, const char* tag,
                      std::initializer_list<std::pair<const char*, std::string>> attributes) {
    pugi::xml_node element = parent.append_child(tag);
    for (const auto& [name, value] : attributes) {
      if (!value.empty()) element.append_attribute(name) = value.c_str();
    }
    return element;
  };
  const auto data = [&](pugi::xml_node parent, const char* key, const std::string& value) {
    if (!value.empty()) add(parent, "data", {{"key", key}}).text() = value.c_str();
  };
  const pugi::xml_node root = add(document, "graphml", {{"xmlns", "http://graphml.graphdrawing.org/xmlns"}});
  for (const auto& [name, owner] : {std::pair<std::string, std::string>{"unit_Bps", "graph"},
                                    {"role", "node"},
                                    {"label", "node"},
                                    {"capacity", "edge"}}) {
    add(root, "key",
        {{"id", name}, {"for", owner}, {"attr.name", name}, {"attr.type", owner == "node" ? "string" : "double"}});
  }
  const pugi::xml_node body = add(root, "graph", {{"edgedefault", "undirected"}});
  if (graph.unit_Bps > 0) data(body, "unit_Bps", text_of("{}", graph.unit_Bps));
  for (Vertex vertex = 0; vertex < graph.vertices(); ++vertex) {
    check_cancelled_at(vertex);
    const pugi::xml_node node = add(body, "node", {{"id", graph.name(vertex)}});
    data(node, "role", name_of(graph.roles[vertex]));
    data(node, "label", graph.label(vertex));
  }
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    check_cancelled_at(i);
    const Link& link = graph.links[i];
    const Ports ports = graph.ports_of(i);
    data(add(body, "edge",
             {{"source", graph.name(link.a)},
              {"target", graph.name(link.b)},
              {"sourceport", ports.a},
              {"targetport", ports.b}}),
         "capacity", text_of("{}", link.capacity));
  }
  struct : pugi::xml_writer {
    std::string text;
    void write(const void* bytes, std::size_t size) override { text.append(static_cast<const char*>(bytes), size); }
  } out;
  document.save(out, " ");
  return out.text;
}

}  // namespace tailbound::graphs
