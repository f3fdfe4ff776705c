// Two names per line and perhaps a capacity, as people and their tools write them. See docs/formats.md.

#include <algorithm>
#include <optional>

#include "graphs/formats/annotations.hpp"
#include "graphs/formats/codecs.hpp"
#include "graphs/formats/directions.hpp"
#include "support/base/strings.hpp"
#include "support/text/table_reader.hpp"
#include "support/text/unit_names.hpp"

namespace tailbound::graphs {
namespace {

using Column = std::optional<std::size_t>;

struct EdgeColumns {
  Column a, b, capacity;
};

/// The columns that a header names. A capacity's name may end in its unit.
EdgeColumns named_columns(const Cells& cells) {
  const auto find = [&](std::initializer_list<std::string_view> names, bool with_unit = false) {
    const auto found = std::ranges::find_if(cells, [&](std::string_view cell) {
      if (with_unit && scale_in_name(cell, Unit::bytes_per_second)) cell = cell.substr(0, cell.find_last_of("([_ "));
      return is_one_of(squeezed(cell), names);
    });
    return found == cells.end() ? Column() : found - cells.begin();
  };
  const auto find_end = [&](std::initializer_list<std::string_view> starts,
                            std::initializer_list<std::string_view> others) {
    const auto found = std::ranges::find_if(cells, [&](std::string_view cell) {
      const std::string name = squeezed(cell);
      return std::ranges::any_of(starts, [&](std::string_view start) {
        return name.starts_with(start) &&
               is_one_of(name.substr(start.size()), {"id", "node", "nodeid", "host", "name", "switch", "device"});
      });
    });
    const Column plain = find(starts) ? find(starts) : find(others);
    return plain || found == cells.end() ? plain : Column(found - cells.begin());
  };
  EdgeColumns columns{
      .a = find_end({"source", "src", "from"}, {"nodefrom"}),
      .b = find_end({"target", "dst", "dest", "destination", "to"}, {"nodeto"}),
      .capacity =
          find({"capacity", "cap", "weight", "bandwidth", "bw", "speed", "links", "count", "gbps", "mbps"}, true)};
  // These could be the names of nodes, so they need a third heading beside them.
  if (!columns.a && columns.capacity) {
    columns.a = find({"a", "u", "node1", "nodea"});
    columns.b = find({"b", "v", "node2", "nodeb"});
  }
  return columns;
}

bool is_edge_header(const Cells& cells) {
  const EdgeColumns columns = named_columns(cells);
  return columns.a && columns.b;
}

bool looks_like_link(const Cells& cells) {
  const auto dangling = [](std::string_view cell) {
    return cell.empty() || contains(",;|", cell.substr(0, 1)) || contains(",;|", cell.substr(cell.size() - 1));
  };
  return std::ranges::none_of(cells, dangling) &&
         (cells.size() == 2 ||
          (cells.size() == 3 && (cells[2].starts_with('{') || starts_as_number(cells[2]) || is_missing(cells[2]))));
}

constexpr NameTable edge_table{
    .name_columns = 2, .least_columns = 3, .is_header = is_edge_header, .is_row = looks_like_link};

EdgeColumns edge_columns(const TableReader& table, GraphBuilder& builder) {
  const std::vector<std::string>& names = table.columns();
  const std::size_t line = table.layout().header_line;
  EdgeColumns columns = named_columns({names.begin(), names.end()});
  const bool named = columns.a && columns.b;
  if (!named && table.layout().syntax == Syntax::json)
    refuse("{}: its JSON objects have no source and target; give a list of links, or save the graph as GraphML",
           table.file().name);
  const std::size_t first = names.front().empty() && !named ? 1 : 0;  // pandas leaves its index without a name
  if (!named)
    columns = {.a = first, .b = first + 1, .capacity = columns.capacity > first + 1 ? columns.capacity : std::nullopt};
  // A header of two names may stand over a third column too.
  const bool is_other_measure =
      names.size() > 2 && (scale_in_name(names[2], Unit::seconds) ||
                           is_one_of(squeezed(names[2]), {"latency", "delay", "cost", "length", "distance"}));
  if (!columns.capacity && names.size() == 3 && first == 0 && (named ? names[2] == "2" : !is_other_measure))
    columns.capacity = 2;
  if (!named && table.has_header()) {
    builder.warn(line,
                 text_of("took {} and {} as the header of the links' ends{}", in_quotes(names[first]),
                         in_quotes(names[first + 1]),
                         columns.capacity && names[*columns.capacity] != "2"
                             ? text_of(", and {} as that of their capacities", in_quotes(names[*columns.capacity]))
                             : ""));
  }
  if (names.size() > (columns.capacity ? 3 : 2))
    builder.warn(line, "ignored the columns that are not a source, a target or a capacity");
  return columns;
}

std::string_view inside_brackets(std::string_view call) {
  call.remove_prefix(call.find('(') + 1);
  return call.substr(0, call.find(')'));
}

/// NetworkX ends a line with a dictionary of the link's attributes, in which NumPy writes np.float64(2.5).
std::string_view capacity_in_dictionary(std::string_view dictionary) {
  std::vector<NamedValue> attributes;
  find_named_values(dictionary, attributes);
  for (const char* name : {"capacity", "weight"}) {
    if (const auto found = std::ranges::find(attributes, name, &NamedValue::name); found != attributes.end())
      return found->value.starts_with("np.") ? inside_brackets(found->value) : found->value;
  }
  return {};
}

/// 0 if the row gives none.
double capacity_in(TableReader& table, std::size_t column, std::optional<double> column_Bps, GraphBuilder& builder) {
  std::string_view cell = table.text(column);
  if (cell.starts_with('{')) cell = capacity_in_dictionary(cell);
  if (cell.empty()) return 0;
  const std::string plain = table.plain_number(cell, Unit::number);
  const bool takes_unit = column_Bps && is_digit(plain.back());
  return builder.capacity_or_speed(
      takes_unit ? text_of("{}B/s", builder.capacity(plain, table.line()) * *column_Bps) : plain, table.line());
}

void warn_of_commas_in_names(GraphBuilder& builder) {
  const auto& names = builder.names().names();
  const auto commas = std::ranges::count_if(
      names, [](const std::string& name) { return std::ranges::count(name, ',') == 1 && is_letter(name.front()); });
  if (commas == 0 || commas == std::ssize(names)) return;
  builder.warn(
      "its lines were split at blanks, so some names hold commas; if commas separate them, add the header "
      "source,target");
}

}  // namespace

void read_edge_list(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  const bool our_own = !annotated_format(file).empty();
  const TableLayout own_layout{
      .separator = blanks, .columns = {"0", "1", "2"}, .marks = Marks::decimal_point, .names = &edge_table};
  TableReader table(file, builder.warnings(),
                    our_own ? own_layout : find_layout(file, builder.warnings(), &edge_table));
  table.needs_first_column();
  const auto [a, b, capacity] = edge_columns(table, builder);
  const auto column_Bps = capacity ? scale_in_name(table.columns()[*capacity], Unit::bytes_per_second) : std::nullopt;
  while (table.next()) {
    if (table.text(*a).empty() || table.text(*b).empty())
      file.fault(table.line(), "expected two names and perhaps a capacity, but found {}", in_quotes(table.row_text()));
    if (!our_own && (table.lacks(*a) || table.lacks(*b))) {
      builder.warn("skipped the links with a missing end, such as NaN or NA");
      continue;
    }
    const Vertex first = builder.node(table.text(*a));
    const Vertex second = builder.node(table.text(*b));
    builder.link({first, second, capacity ? capacity_in(table, *capacity, column_Bps, builder) : 0}, table.line());
  }
  if (table.layout().separator == blanks && !our_own) warn_of_commas_in_names(builder);
  if (!lists_both_directions(builder.graph().links)) return;
  std::erase_if(builder.graph().links, [](const Link& link) { return link.a > link.b; });
  builder.warn("every link is listed in both directions, so each pair is taken as one link");
}

}  // namespace tailbound::graphs
