// Two names per line and perhaps a capacity, as people and their tools write them. See docs/formats.md.

#include <algorithm>
#include <array>
#include <optional>
#include <tuple>

#include "graphs/formats/annotations.hpp"
#include "graphs/formats/codecs.hpp"
#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/units.hpp"

namespace tailbound::graphs {
namespace {

using Fields = std::vector<std::string_view>;

constexpr std::size_t no_column = std::string_view::npos;
/// The lines that the layout is told from.
constexpr std::size_t sampled_lines = 200;

struct EdgeColumns {
  std::size_t a = 0;
  std::size_t b = 1;
  std::size_t capacity = 2;
  std::size_t count = 3;
};

/// The columns that a header names; nothing if these fields are no header.
std::optional<EdgeColumns> header_of(const Fields& fields) {
  const auto find = [&](std::initializer_list<std::string_view> names) {
    const auto found = std::ranges::find_if(fields, [&](std::string_view field) {
      std::string name = lower(field);
      std::erase_if(name, [](char c) { return c == '_' || c == ' ' || c == '-'; });
      return std::ranges::find(names, name) != names.end();
    });
    return found == fields.end() ? no_column : static_cast<std::size_t>(found - fields.begin());
  };
  EdgeColumns columns{
      .a = find({"source", "src", "from", "fromnode", "fromnodeid", "sourceid", "sourcenode", "nodefrom"}),
      .b = find(
          {"target", "dst", "dest", "destination", "to", "tonode", "tonodeid", "targetid", "targetnode", "nodeto"}),
      .capacity = find({"capacity", "cap", "weight", "bandwidth", "bw", "speed", "links", "count"}),
      .count = fields.size()};
  // These could be the names of nodes, so they need a third heading beside them.
  if (columns.a == no_column && columns.capacity != no_column) {
    columns.a = find({"a", "u", "node1", "nodea"});
    columns.b = find({"b", "v", "node2", "nodeb"});
  }
  return columns.a == no_column || columns.b == no_column ? std::nullopt : std::optional(columns);
}

bool is_comment(std::string_view line) { return line.starts_with('%') || line.starts_with("//"); }

bool looks_like_link(const Fields& fields) {
  const auto dangling = [](std::string_view field) {
    return field.empty() || field.back() == ',' || field.back() == ';' || field.front() == ',' || field.front() == ';';
  };
  return (fields.size() == 2 || (fields.size() == 3 && (fields[2].starts_with('{') || is_digit(fields[2].back())))) &&
         std::ranges::none_of(fields, dangling);
}

/// A header settles the separator. Otherwise it is the one under which most lines are links, and on a tie a blank.
char separator_of(const TextFile& file) {
  constexpr std::array separators{blanks, '\t', ';', ',', '|'};
  std::array<std::size_t, separators.size()> votes{};
  Fields fields;
  std::size_t sampled = 0;
  for (Lines lines(file.text); sampled < sampled_lines && lines.next();) {
    if (trim(lines.text()).empty() || trim(lines.text()).starts_with('#') || is_comment(lines.text())) continue;
    ++sampled;
    for (std::size_t i = separators.size(); i-- > 0;) {
      if (!split_fields(lines.text(), separators[i], fields)) continue;
      if (sampled < 10 && header_of(fields)) return separators[i];
      votes[i] += looks_like_link(fields) ? 1 : 0;
    }
  }
  return separators[std::ranges::max_element(votes) - votes.begin()];
}

/// Where the links start, and in which columns.
struct EdgeLayout {
  std::size_t first_line = 1;
  EdgeColumns columns;
  bool has_header = false;
};

/// A title is a line before the header, or a first line of words that is no link, or is unlike all the numbers below
/// it.
EdgeLayout layout_of(const TextFile& file, char separator) {
  Fields fields;
  std::size_t first_line = 0;
  bool first_is_link = false;
  bool first_has_words = false;
  std::size_t numeric = 0;
  std::size_t sampled = 0;
  const auto is_number = [](std::string_view field) { return parse_number(field).has_value(); };
  for (Lines lines(file.text); sampled < sampled_lines && lines.next();) {
    if (is_comment(lines.text()) || !split_fields(lines.text(), separator, fields) || fields.empty()) continue;
    if (const auto columns = ++sampled < 10 ? header_of(fields) : std::nullopt)
      return {lines.number() + 1, *columns, true};
    if (sampled == 1) {
      first_line = lines.number();
      first_is_link = looks_like_link(fields) || (fields.size() > 2 && fields[2].starts_with('{'));
      first_has_words = std::ranges::none_of(fields, is_number) ||
                        (!first_is_link && is_letter(fields[0].empty() ? ' ' : fields[0][0]) && fields.size() != 3);
    } else {
      numeric += std::ranges::all_of(fields, is_number) ? 1 : 0;
    }
  }
  const bool title = first_has_words && sampled > 1 && (!first_is_link || (numeric + 1 == sampled && numeric > 2));
  return {.first_line = title ? first_line + 1 : 1};
}

/// NetworkX ends a line with a dictionary of the link's attributes.
std::string_view capacity_in_dictionary(std::string_view dictionary) {
  for (const std::string_view key : {"'capacity':", "'weight':"}) {
    const std::size_t at = dictionary.find(key);
    if (at == std::string_view::npos) continue;
    const std::string_view rest = dictionary.substr(at + key.size());
    return trim(rest.substr(0, rest.find_first_of(",}")));
  }
  return {};
}

/// If the file lists each link once in each direction, keeps one of the two.
bool merge_directions(std::vector<Link>& links) {
  std::uint64_t balance = 0;
  for (const Link& link : links) balance += (std::uint64_t{link.a} - link.b) * (std::uint64_t{link.a} * link.b + 1);
  if (links.empty() || balance != 0) return false;
  std::array<std::vector<std::tuple<Vertex, Vertex, double>>, 2> directions;
  for (const Link& link : links) {
    directions[link.a < link.b ? 0 : 1].emplace_back(std::min(link.a, link.b), std::max(link.a, link.b), link.capacity);
  }
  for (auto& direction : directions) std::ranges::sort(direction);
  if (directions[0] != directions[1] || std::ranges::adjacent_find(directions[0]) != directions[0].end()) return false;
  std::erase_if(links, [](const Link& link) { return link.a > link.b; });
  return true;
}

}  // namespace

void read_edge_list(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  const bool our_own = !annotated_format(file).empty();
  const char separator = our_own ? blanks : separator_of(file);
  const auto [first_line, columns, has_header] = our_own ? EdgeLayout() : layout_of(file, separator);
  const bool has_quotes = file.text.find('"') != std::string::npos;
  const auto node = [&](std::string_view name) {
    return has_quotes ? builder.node(undoubled(name)) : builder.node(name);
  };
  Fields fields;
  for (Lines lines(file.text); lines.next();) {
    std::string_view line = lines.text();
    if (is_comment(line)) continue;
    const std::size_t brace = line.ends_with('}') ? line.find(" {") : std::string_view::npos;
    std::string_view capacity = brace == std::string_view::npos ? "" : capacity_in_dictionary(line.substr(brace));
    line = line.substr(0, brace);
    const bool closed = split_fields(line, separator, fields);
    if (lines.number() < first_line) {
      if (!fields.empty() && lines.number() + (has_header ? 1 : 0) < first_line && !line.starts_with("sep=")) {
        builder.warn(lines.number(), text_of("took {} as a title", in_quotes(line)));
      }
      continue;
    }
    if (!closed) file.fault(lines.number(), "a quote is left open in {}", in_quotes(line));
    if (fields.empty()) continue;
    if (fields.size() <= std::max(columns.a, columns.b) || fields.size() > std::max(columns.count, std::size_t{3}) ||
        fields[columns.a].empty() || fields[columns.b].empty()) {
      file.fault(lines.number(), "expected two names and perhaps a capacity, but found {}", in_quotes(line));
    }
    // A header of two names may stand over a third column too.
    const std::size_t capacity_column = columns.count == 2 ? 2 : columns.capacity;
    if (capacity_column < fields.size()) capacity = fields[capacity_column];
    builder.link({node(fields[columns.a]), node(fields[columns.b]),
                  capacity.empty() ? 1 : builder.capacity(capacity, lines.number())},
                 lines.number());
  }
  const auto& names = builder.names().names();
  const auto half_a_pair = [](const std::string& name) {
    return std::ranges::count(name, ',') == 1 && is_letter(name.front());
  };
  const auto commas = std::ranges::count_if(names, half_a_pair);
  if (separator == blanks && !our_own && commas > 0 && commas < std::ssize(names)) {
    builder.warn(
        "its lines were split at blanks, so some names hold commas; if commas separate them, add the header "
        "source,target");
  }
  if (has_header && columns.count > (columns.capacity == no_column ? 2 : 3)) {
    builder.warn(first_line - 1, "ignored the columns that are not a source, a target or a capacity");
  }
  if (merge_directions(builder.graph().links))
    builder.warn("every link is listed in both directions, so each pair is taken as one link");
}

}  // namespace tailbound::graphs
