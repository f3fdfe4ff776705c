// The flow files of HPCC and SimAI: a count, and then `source destination class port bytes start` for each flow.

#include "host/traffic/formats/flow_files.hpp"
#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/last_line.hpp"
#include "support/text/table_limits.hpp"
#include "support/text/units.hpp"
#include "support/text/word_lines.hpp"

namespace tailbound::traffic {
namespace {

constexpr std::size_t fields_without_port = 5;

}  // namespace

bool has_counted_flows(const TextFile& file) {
  WordLines lines(file);
  if (!lines.next() || lines.words().size() != 1 || !lines.all_digits()) return false;
  if (!lines.next()) return true;
  const std::size_t fields = lines.words().size();
  return (fields == fields_without_port || fields == fields_without_port + 1) &&
         std::ranges::all_of(lines.words(), starts_as_number);
}

std::vector<Transfer> read_counted_flows(const TextFile& file, const RankOf& rank_of, Warnings& warnings) {
  require_room_per_mark(file, "\n", bytes_per_listed_flow);
  WordLines lines(file);
  const auto& words = lines.words();
  const auto number = [&](std::size_t word, const char* what, const Domain& domain) {
    return read_decimal_or_quantity(text_of("{}:{}: {}", file.name, lines.number(), what), words[word], domain);
  };
  lines.next();
  const auto announced = static_cast<std::size_t>(number(0, "the number of flows", domains::count));
  std::vector<Transfer> flows;
  std::size_t fields = 0;
  while (flows.size() < announced && lines.next()) {
    if (flows.empty()) fields = words.size();
    if (words.size() != fields)
      file.fault(lines.number(), "expected source, destination, class, port, bytes and start, but found {}",
                 in_quotes(lines.text()));
    require_whole_last_word(lines, file);
    flows.push_back({rank_of(words[0], lines.number()), rank_of(words[1], lines.number()),
                     number(fields - 2, "the size", domains::size), number(fields - 1, "the start", domains::duration),
                     "", class_named(words[2])});
  }
  if (flows.size() < announced)
    refuse("{}: its first line counts {} flows, and only {} follow", file.name, announced, flows.size());
  // HPCC's own example ends in a description of the format.
  if (lines.next() && starts_as_number(words[0])) {
    warnings.add("dropped-rows",
                 text_of("{}: read the {} that its first line counts, as the simulators do, and no more", file.name,
                         counted(static_cast<double>(announced), "flow")));
  }
  return flows;
}

}  // namespace tailbound::traffic
