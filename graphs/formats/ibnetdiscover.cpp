// The output of ibnetdiscover, and ibsim's net files, which have the same shape.

#include <algorithm>

#include "graphs/formats/codecs.hpp"
#include "graphs/formats/infiniband.hpp"
#include "support/base/strings.hpp"
#include "support/text/units.hpp"

namespace tailbound::graphs {
namespace {

/// The role that a line such as `Switch 36 "S-..."` opens a record for.
std::optional<Role> record_role(std::string_view line) {
  const std::string kind = lower(line.substr(0, std::min<std::size_t>(line.find_first_of(" \t"), 7)));
  if (kind != "switch" && kind != "rt" && kind != "ca" && kind != "hca") return std::nullopt;
  const std::string_view ports = trim(line.substr(kind.size(), line.find('"') - kind.size()));
  if (line.find('"') == std::string_view::npos || !parse_number(ports)) return std::nullopt;
  return kind == "ca" || kind == "hca" ? Role::endpoint : Role::network_switch;
}

/// The number after the word "lid"; 0 if there is none.
std::uint16_t lid_in(std::string_view text) {
  const std::vector<std::string_view> words = split_words(text);
  const auto word = std::ranges::find(words, "lid", lower);
  return words.end() - word > 1 ? lid_of(word[1]) : 0;
}

InfinibandCable read_port_line(const TextFile& file, const Lines& lines, std::string_view owner) {
  const std::string_view line = trim(lines.text());
  std::string_view rest = line;
  const auto port = take_between(rest, '[', ']');
  const auto peer = take_between(rest, '"', '"');
  const auto peer_port = take_between(rest, '[', ']');
  if (owner.empty()) file.fault(lines.number(), "this port comes before any Switch or Ca record");
  if (!peer || !peer_port) file.fault(lines.number(), "expected [port] \"peer\"[port], but found {}", in_quotes(line));
  double speed_Bps = 0;
  // The comment is `lid 14 lmc 0 "leaf1" lid 2 4xEDR`, where a switch's port has no LID of its own.
  const std::string_view of_peer = rest.substr(rest.find_last_of("\"#") + 1);
  const std::string_view of_port = contains(rest, "\"") ? rest.substr(0, rest.find('"')) : "";
  for (const std::string_view word : split_words(of_peer))
    speed_Bps = speed_Bps > 0 ? speed_Bps : speed_of_generation(word);
  return {.near = Plug{std::string(owner), std::string(*port), lid_in(of_port)},
          .far = Plug{std::string(*peer), std::string(*peer_port), lid_in(of_peer)},
          .far_label = std::string(take_between(rest, '"', '"').value_or("")),
          .speed_Bps = speed_Bps,
          .line = lines.number()};
}

}  // namespace

bool is_ibnetdiscover(const TextFile& file) {
  if (file.text.find('[') == std::string::npos) return false;
  for (Lines lines(file.text); lines.next();) {
    if (record_role(trim(lines.text()))) return true;
  }
  return false;
}

void read_ibnetdiscover(GraphBuilder& builder) {
  const TextFile& file = builder.file();
  InfinibandFabric fabric(builder);
  std::string_view owner;
  for (Lines lines(file.text); lines.next();) {
    std::string_view line = trim(lines.text());
    if (const auto role = record_role(line)) {
      owner = take_between(line, '"', '"').value_or("");
      if (owner.empty()) file.fault(lines.number(), "this record has no name in quotes");
      fabric.add_node(owner, *role, take_between(line, '"', '"').value_or(""));
    } else if (line.size() > 2 && line[0] == '[' && is_digit(line[1]) && line.find(']') <= 4) {
      fabric.add_cable(read_port_line(file, lines, owner));
    } else if (!line.empty() && line[0] != '#' && line.find('=') > 12 && !contains(line, "Chassis")) {
      fabric.skip(lines.number());
    }
  }
  fabric.finish();
}

}  // namespace tailbound::graphs
