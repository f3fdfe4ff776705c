// htsim's connection matrices: counts such as `Nodes 16`, and then `0->5 id 1 start 0 size 2000000` for each flow.

#include "host/traffic/formats/flow_files.hpp"
#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/last_line.hpp"
#include "support/text/table_limits.hpp"
#include "support/text/units.hpp"
#include "support/text/word_lines.hpp"

namespace tailbound::traffic {
namespace {

bool is_matrix_count(std::string_view key) { return is_one_of(key, {"nodes", "connections", "triggers", "failures"}); }

class MatrixReader {
 public:
  MatrixReader(const TextFile& file, const RankOf& rank_of) : file_(file), rank_of_(rank_of), lines_(file) {}

  std::vector<Transfer> read(std::int64_t endpoints, Warnings& warnings) {
    while (lines_.next()) {
      const std::string key = lower(lines_.words().front());
      if (contains(key, "->")) {
        read_flow();
      } else if (is_matrix_count(key) && lines_.words().size() == 2) {
        read_count(key, endpoints);
      } else {
        refuse_unmodelled(key);
        file_.fault(lines_.number(), "expected a flow such as 0->1 start 0 size 1000, but found {}",
                    in_quotes(lines_.text()));
      }
    }
    if (connections_ && *connections_ != static_cast<double>(flows_.size()))
      refuse("{}: its header counts {:.0f} connections, and {} follow", file_.name, *connections_, flows_.size());
    scale_bare_starts(warnings);
    return std::move(flows_);
  }

 private:
  [[nodiscard]] double value_at(std::size_t word, const Domain& domain) const {
    const auto& words = lines_.words();
    return read_decimal_or_quantity(text_of("{}:{}: {}", file_.name, lines_.number(), words[word - 1]), words[word],
                                    domain);
  }

  /// In seconds if it has a unit, and otherwise as it stands.
  [[nodiscard]] double start_at(std::size_t word) const {
    const std::string_view text = lines_.words()[word];
    const auto picoseconds = text.ends_with("ps") ? parse_number(text.substr(0, text.size() - 2)) : std::nullopt;
    return picoseconds >= 0 ? *picoseconds / 1e12 : value_at(word, domains::duration);
  }

  void refuse_unmodelled(std::string_view key) const {
    if (contains(key, "trigger") || is_one_of(key, {"addon", "msg"})) {
      file_.fault(lines_.number(),
                  "flows that wait for others, by a trigger or as messages of one connection, are not modelled; give "
                  "each flow a start");
    }
    if (key.starts_with("failure")) {
      file_.fault(lines_.number(),
                  "a matrix's failures are not modelled; take them out, and give `remove` or `fail_links`");
    }
  }

  void read_count(std::string_view key, std::int64_t endpoints) {
    const double count = value_at(1, domains::count);
    if (key == "nodes" && count > static_cast<double>(endpoints))
      file_.fault(lines_.number(), "the matrix is for {:.0f} nodes, and the network has {} endpoints", count,
                  endpoints);
    if (key == "connections") connections_ = count;
    if (count > 0) refuse_unmodelled(key);
  }

  void read_flow() {
    const auto& words = lines_.words();
    const std::size_t line = lines_.number();
    std::optional<double> bytes;
    std::optional<double> start;
    std::string_view priority;
    for (std::size_t i = 1; i < words.size(); i += 2) {
      const std::string key = lower(words[i]);
      refuse_unmodelled(key);
      if (!is_one_of(key, {"id", "start", "size", "prio"}) || i + 1 == words.size())
        file_.fault(line, "expected id, start, size or prio and its value, but found {}", in_quotes(words[i]));
      if (i + 2 == words.size() && is_one_of(key, {"start", "size"})) require_whole_last_word(lines_, file_);
      if (key == "size") bytes = value_at(i + 1, domains::size);
      if (key == "prio") priority = words[i + 1];
      if (key == "start") start = start_at(i + 1);
      if (key == "start" && *start > 0) (is_letter(words[i + 1].back()) ? has_units_ : has_bare_starts_) = true;
    }
    if (has_units_ && has_bare_starts_) file_.fault(line, "some starts have a unit; give every one a unit, or none");
    if (!start) file_.fault(line, "this flow has no start");
    if (bytes.value_or(0) == 0) file_.fault(line, "this flow has no size above 0, so in htsim it never ends");
    const std::size_t arrow = words[0].find("->");
    flows_.push_back({rank_of_(words[0].substr(0, arrow), line), rank_of_(words[0].substr(arrow + 2), line), *bytes,
                      *start, "", class_named(priority)});
  }

  /// htsim's generators, NDP and EQDS count picoseconds, and its Ultra Ethernet and Swift count microseconds. Nobody
  /// spreads flows over less than a packet's time, and a second is far more than it simulates as a rule.
  void scale_bare_starts(Warnings& warnings) {
    if (!has_bare_starts_) return;
    constexpr double most_microseconds = 1e5;
    constexpr double least_picoseconds = 1e6;
    const auto [first, last] = std::ranges::minmax(flows_, {}, &Transfer::start_s);
    const bool in_microseconds = last.start_s <= most_microseconds;
    if (first.start_s != last.start_s) {
      const std::string doubt = text_of("{}: htsim's programs differ on the unit of a start, and the last is at {:.0f}",
                                        file_.name, last.start_s);
      constexpr const char* advice = "write the unit after each, as in 40us or 40ps, which htsim skips";
      if (!in_microseconds && last.start_s < least_picoseconds) refuse("{}; {}", doubt, advice);
      warnings.add("unknown-unit", text_of("{}, so they are taken as {}; if that is wrong, {}", doubt,
                                           in_microseconds ? "microseconds" : "picoseconds", advice));
    }
    for (Transfer& flow : flows_) flow.start_s /= in_microseconds ? 1e6 : 1e12;
  }

  const TextFile& file_;
  const RankOf& rank_of_;
  WordLines lines_;
  std::vector<Transfer> flows_;
  std::optional<double> connections_;
  bool has_units_ = false;
  bool has_bare_starts_ = false;  // other than 0
};

}  // namespace

bool is_connection_matrix(const TextFile& file) {
  WordLines lines(file);
  const auto& words = lines.words();
  return lines.next() && words.size() == 2 && is_matrix_count(lower(words[0])) && starts_as_number(words[1]);
}

std::vector<Transfer> read_connection_matrix(const TextFile& file, std::int64_t endpoints, const RankOf& rank_of,
                                             Warnings& warnings) {
  require_room_per_mark(file, "\n", bytes_per_listed_flow);
  return MatrixReader(file, rank_of).read(endpoints, warnings);
}

}  // namespace tailbound::traffic
