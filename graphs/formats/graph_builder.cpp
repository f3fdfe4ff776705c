#include "graphs/formats/graph_builder.hpp"

#include "support/fields.hpp"
#include "support/text.hpp"

namespace tailbound::graphs {

double GraphBuilder::capacity(std::string_view text, std::size_t line) const {
  constexpr double least = 1e-15;
  constexpr double most = 1e15;
  const auto value = parse_decimal(text);
  if (!value && text.find(',') != std::string_view::npos) {
    file_.fault(
        line, "the comma in the capacity {} could mark decimals or thousands; write it with a point or without a mark",
        in_quotes(text));
  }
  if (!value || *value < least || *value > most) {
    file_.fault(line, "the capacity {} is not a number from {} to {:g}", in_quotes(text), least, most);
  }
  return *value;
}

void GraphBuilder::warn(const std::string& what) { add_once(warnings_, text_of("{}: {}", file_.name, what)); }

void GraphBuilder::warn(std::size_t line, const std::string& what) {
  add_once(warnings_, text_of("{}:{}: {}", file_.name, line, what));
}

Graph GraphBuilder::finish() {
  if (graph_.roles.empty()) refuse("{}: the file has no nodes or links", file_.name);
  check_graph_size(file_.name, graph_.vertices(), static_cast<double>(graph_.links.size()));
  if (loops_ > 0)
    warn(first_loop_line_, text_of("dropped {}, the first here", counted(static_cast<double>(loops_), "self-loop")));
  graph_.names = names_.take_names();
  return std::move(graph_);
}

}  // namespace tailbound::graphs
