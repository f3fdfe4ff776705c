// What iblinkinfo prints, with or without --line: a line for each port, as in
//   4 17[  ] ==( 4X 53.125 Gbps Active/ LinkUp)==> 3 1[  ] "node7 HCA-1" ( )

#include <set>
#include <utility>

#include "graphs/formats/codecs.hpp"
#include "graphs/formats/infiniband.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

constexpr std::string_view link_start = "==(";
constexpr std::string_view link_end = ")==>";

/// One end of a link. Only the LID is always there, so that is what joins the ends.
struct LinkEnd {
  std::string_view guid, lid, port, label;
};

LinkEnd read_link_end(std::string_view text) {
  LinkEnd end;
  const std::size_t open = text.find('"');
  const std::size_t close = text.rfind('"');
  std::string_view after;
  if (open < close) {
    end.label = trim(text.substr(open + 1, close - open - 1));
    after = text.substr(close + 1);
    text = text.substr(0, open);
  }
  // The description stands after the port, or under --line before it.
  for (const std::string_view part : {text, contains(text, "[") ? "" : after}) {
    for (const std::string_view word : split_words(part.substr(0, part.find('[')))) {
      if (lower(word).starts_with("0x")) end.guid = word;
      if (is_digits(word)) end.lid = std::exchange(end.port, word);
    }
  }
  return end;
}

class LinkListing {
 public:
  explicit LinkListing(GraphBuilder& builder) : builder_(builder), fabric_(builder) {}

  void read() {
    for (Lines lines(builder_.file().text); lines.next();) {
      const std::string_view line = trim(lines.text());
      if (line.empty() || line[0] == '#' || read_heading(line)) continue;
      if (line.find(link_start) < line.find(link_end) && contains(line, link_end)) {
        read_link(line, lines.number());
      } else {
        fabric_.skip(lines.number());
      }
    }
    for (auto& [near, far, speed_Bps, line] : links_)
      fabric_.add_cable({.near = plug_of(near), .far = plug_of(far), .speed_Bps = speed_Bps, .line = line});
    fabric_.finish();
  }

 private:
  struct Owner {
    std::optional<Role> role;
    std::string_view guid, label;
    bool has_record = false;
    std::set<std::string_view> ports;
  };
  struct ListedLink {
    LinkEnd near, far;
    double speed_Bps;
    std::size_t line;
  };

  /// "Switch: 0x0002c90200404ad8 leaf2:" or "CA: node7 HCA-1:".
  bool read_heading(std::string_view line) {
    const std::string kind = lower(line.substr(0, line.find_first_of(": \t")));
    if (!line.ends_with(':') || !is_one_of(kind, {"switch", "ca", "router"})) return false;
    line = trim(line.substr(kind.size() + 1));
    heading_ = {.role = kind == "ca" ? Role::endpoint : Role::network_switch};
    if (kind != "ca" && line.starts_with("0x")) heading_.guid = line.substr(0, line.find_first_of(": \t"));
    heading_.label = trim(line.substr(heading_.guid.size(), line.size() - heading_.guid.size() - 1));
    return true;
  }

  void read_link(std::string_view line, std::size_t number) {
    const std::size_t start = line.find(link_start) + link_start.size();
    const std::string_view state = line.substr(start, line.find(link_end) - start);
    if (!contains(state, "LinkUp")) return;
    const LinkEnd near = read_link_end(line.substr(0, start));
    const LinkEnd far = read_link_end(line.substr(line.find(link_end)));
    if (is_one_of(near.lid, {"", "0", "65535"}) || is_one_of(far.lid, {"", "0", "65535"}))
      return builder_.warn("skipped the links with an end that has no LID; ibnetdiscover lists those too");
    // An adapter's ports each have a GUID and a LID, and the first stands for all.
    if (heading_.role && heading_.guid.empty()) heading_.guid = near.guid;
    Owner& owner = note(near);
    owner.has_record = true;
    if (heading_.role) owner = {heading_.role, heading_.guid, heading_.label, true};
    note(far);
    const std::vector<std::string_view> words = split_words(state);
    links_.push_back(
        {near, far, words.size() > 1 ? speed_of_lanes(words[0], words[1], contains(state, "FDR10")) : 0, number});
  }

  Owner& note(const LinkEnd& end) {
    Owner& owner = owners_[end.lid];
    if (owner.guid.empty()) owner.guid = end.guid;
    if (owner.label.empty()) owner.label = end.label;
    owner.ports.insert(end.port);
    return owner;
  }

  Plug plug_of(const LinkEnd& end) {
    const Owner& owner = owners_[end.lid];
    // All of a switch's ports share one LID, and an adapter has two ports at most.
    const bool like_an_adapter = owner.ports.size() == 1 && is_one_of(*owner.ports.begin(), {"1", "2"});
    const Role role = owner.role.value_or(like_an_adapter ? Role::endpoint : Role::network_switch);
    if (!owner.has_record)
      builder_.warn(
          "some peers have no lines of their own; one with a single link on port 1 or 2 is taken as an adapter, and "
          "any other as a switch");
    const std::string name = owner.guid.empty() ? text_of("lid{}", end.lid) : infiniband_name(role, owner.guid);
    fabric_.add_node(name, role, owner.label);
    return {name, std::string(end.port), lid_of(end.lid)};
  }

  GraphBuilder& builder_;
  InfinibandFabric fabric_;
  Owner heading_;
  std::map<std::string_view, Owner> owners_;  // by LID
  std::vector<ListedLink> links_;
};

}  // namespace

bool is_iblinkinfo(const TextFile& file) { return contains(file.text, link_end) && contains(file.text, link_start); }

void read_iblinkinfo(GraphBuilder& builder) { LinkListing(builder).read(); }

}  // namespace tailbound::graphs
