// The output of ibnetdiscover, and ibsim's net files, which have the same shape.

#include <algorithm>
#include <map>

#include "graphs/formats/codecs.hpp"
#include "support/base/strings.hpp"
#include "support/text/fields.hpp"
#include "support/text/units.hpp"

namespace tailbound::graphs {
namespace {

/// Takes the first stretch between two marks off the front of `text`.
std::optional<std::string_view> take_between(std::string_view& text, char open, char close) {
  const std::size_t start = text.find(open);
  const std::size_t end = start == std::string_view::npos ? start : text.find(close, start + 1);
  if (end == std::string_view::npos) return std::nullopt;
  const std::string_view inside = text.substr(start + 1, end - start - 1);
  text.remove_prefix(end + 1);
  return inside;
}

/// The role that a line such as `Switch 36 "S-..."` opens a record for.
std::optional<Role> record_role(std::string_view line) {
  const std::string kind = lower(line.substr(0, std::min<std::size_t>(line.find_first_of(" \t"), 7)));
  if (kind != "switch" && kind != "rt" && kind != "ca" && kind != "hca") return std::nullopt;
  const std::string_view ports = trim(line.substr(kind.size(), line.find('"') - kind.size()));
  if (line.find('"') == std::string_view::npos || !parse_number(ports)) return std::nullopt;
  return kind == "ca" || kind == "hca" ? Role::endpoint : Role::network_switch;
}

/// From a word such as 4xNDR, after the peer's description; 0 if there is none.
double speed_in(std::string_view text) {
  static const std::map<std::string, double> lane_gigabits{{"sdr", 2},    {"ddr", 4},     {"qdr", 8},
                                                           {"fdr10", 10}, {"fdr", 13.64}, {"edr", 25},
                                                           {"hdr", 50},   {"ndr", 100},   {"xdr", 200}};
  std::vector<std::string_view> words;
  split_fields(text.substr(text.find_last_of("\"#") + 1), blanks, words);
  for (const std::string_view word : words) {
    const std::size_t x = word.find_first_of("xX");
    const double lanes = parse_number(word.substr(0, x)).value_or(0);
    const auto lane = lane_gigabits.find(lower(word.substr(x + 1)));
    if (lanes >= 1 && lanes <= 12 && lane != lane_gigabits.end()) return lanes * lane->second * 1e9 / 8;
  }
  return 0;
}

using Plug = std::pair<std::string_view, std::string_view>;  // a node and a port

struct Cable {
  Plug near, far;
  std::string_view far_label;
  double speed_Bps;
  std::size_t line;
};

bool is_aggregation_node(std::string_view label) { return label.find("Aggregation Node") != std::string_view::npos; }

class DumpReader {
 public:
  explicit DumpReader(GraphBuilder& builder) : builder_(builder), file_(builder.file()) {}

  void read() {
    for (Lines lines(file_.text); lines.next();) read_line(trim(lines.text()), lines.number());
    if (strays_ > 0)
      builder_.warn(first_stray_,
                    text_of("skipped {}, the first here", counted(static_cast<double>(strays_), "stray line")));
    for (const Cable& cable : cables_) {
      const auto near = vertex_of(cable.near.first, "", cable.line);
      const auto far = vertex_of(cable.far.first, cable.far_label, cable.line);
      if (near && far)
        builder_.link({*near, *far, cable.speed_Bps}, cable.line,
                      {std::string(cable.near.second), std::string(cable.far.second)});
    }
    if (!dropped_.names().empty()) {
      builder_.warn(text_of("dropped {}: they are parts of switches",
                            counted(static_cast<double>(dropped_.names().size()), "SHARP aggregation node")));
    }
    builder_.warn("NVLink is not in an InfiniBand dump, so each adapter is an endpoint of its own");
    builder_.capacities_are_speeds();
  }

 private:
  void read_line(std::string_view line, std::size_t number) {
    if (const auto role = record_role(line)) {
      const auto id = take_between(line, '"', '"');
      if (!id || id->empty()) file_.fault(number, "this record has no name in quotes");
      owner_ = *id;
      const std::string_view label = take_between(line, '"', '"').value_or("");
      if (*role == Role::endpoint && is_aggregation_node(label)) {
        dropped_.add(owner_);
      } else {
        builder_.set_label(builder_.node(owner_, *role), label);
      }
    } else if (line.size() > 2 && line[0] == '[' && is_digit(line[1]) && line.find(']') <= 4) {
      read_port(line, number);
    } else if (!line.empty() && line[0] != '#' && line.find('=') > 12 &&
               line.find("Chassis") == std::string_view::npos && strays_++ == 0) {
      first_stray_ = number;
    }
  }

  void read_port(const std::string_view line, std::size_t number) {
    std::string_view rest = line;
    const auto port = take_between(rest, '[', ']');
    const auto peer = take_between(rest, '"', '"');
    const auto peer_port = take_between(rest, '[', ']');
    if (owner_.empty()) file_.fault(number, "this port comes before any Switch or Ca record");
    if (!peer || !peer_port) file_.fault(number, "expected [port] \"peer\"[port], but found {}", in_quotes(line));
    const double speed = speed_in(rest);
    const Cable cable{{owner_, *port}, {*peer, *peer_port}, take_between(rest, '"', '"').value_or(""), speed, number};
    const std::size_t index = cable_at_.try_emplace(cable.near, cables_.size()).first->second;
    const bool same = cable_at_.try_emplace(cable.far, index).first->second == index;
    if (index == cables_.size()) cables_.push_back(cable);
    Cable& known = cables_[index];
    if (!same || std::minmax(known.near, known.far) != std::minmax(cable.near, cable.far)) {
      file_.fault(number, "port {} of {} or its peer's is plugged into something else on another line", *port,
                  in_quotes(owner_));
    }
    if (speed > 0 && (known.speed_Bps == 0 || speed < known.speed_Bps)) known.speed_Bps = speed;
  }

  std::optional<Vertex> vertex_of(std::string_view id, std::string_view label, std::size_t line) {
    if (const auto vertex = builder_.names().find(id)) return vertex;
    if (is_aggregation_node(label)) dropped_.add(id);
    if (dropped_.find(id)) return std::nullopt;
    if (!id.starts_with("S-") && !id.starts_with("H-")) file_.fault(line, "the peer {} has no record", in_quotes(id));
    builder_.warn(
        "some peers have no record of their own, so the dump may be cut short; they are taken with the links that name "
        "them");
    const Vertex vertex = builder_.node(id, id.starts_with("S-") ? Role::network_switch : Role::endpoint);
    builder_.set_label(vertex, label);
    return vertex;
  }

  GraphBuilder& builder_;
  const TextFile& file_;
  std::string_view owner_;
  std::vector<Cable> cables_;
  std::map<Plug, std::size_t> cable_at_;
  NameIndex dropped_;
  std::size_t strays_ = 0;
  std::size_t first_stray_ = 0;
};

}  // namespace

bool is_infiniband(const TextFile& file) {
  if (file.text.find('[') == std::string::npos) return false;
  for (Lines lines(file.text); lines.next();) {
    if (record_role(trim(lines.text()))) return true;
  }
  return false;
}

void read_infiniband(GraphBuilder& builder) { DumpReader(builder).read(); }

}  // namespace tailbound::graphs
