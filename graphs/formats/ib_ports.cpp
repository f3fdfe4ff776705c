// What `ibnetdiscover -p` prints: a line for each port, as in
//   CA 3 1 0x0002c9030045f121 4x HDR - SW 4 17 0x0002c903006e1430 ( 'node7 HCA-1' - 'leaf2' )

#include <charconv>
#include <span>

#include "graphs/formats/codecs.hpp"
#include "graphs/formats/infiniband.hpp"
#include "support/base/strings.hpp"

namespace tailbound::graphs {
namespace {

/// Whether the words start as "CA 3 1 0x0002c9030045f121" does.
bool starts_with_port(std::span<const std::string_view> words) {
  return words.size() >= 4 && is_one_of(lower(words[0]), {"ca", "sw", "rt"}) && is_digits(words[1]) &&
         is_digits(words[2]) && lower(words[3]).starts_with("0x");
}

class PortReport {
 public:
  explicit PortReport(GraphBuilder& builder) : file_(builder.file()), fabric_(builder) {}

  void read() {
    for (Lines lines(file_.text); lines.next();) {
      const std::string_view line = trim(lines.text());
      const std::size_t quote = std::min(line.find('\''), line.size());
      const std::vector<std::string_view> words = split_words(line.substr(0, quote));
      if (starts_with_port(words)) {
        read_port(words, line.substr(quote), lines.number());
      } else if (!line.empty() && line[0] != '#') {
        fabric_.skip(lines.number());
      }
    }
    fabric_.finish();
  }

 private:
  void read_port(std::span<const std::string_view> words, std::string_view labels, std::size_t line) {
    constexpr std::string_view between = "' - '";
    const auto dash = std::ranges::find(words, "-");
    if (dash == words.end()) return;  // an empty port
    const std::size_t middle = labels.find(between);
    if (!starts_with_port({dash + 1, words.end()}) || middle == std::string_view::npos || middle == 0)
      file_.fault(line, "expected the far port and both descriptions after the dash, so the line may be cut short");
    const std::string_view far_label = labels.substr(middle + between.size());
    fabric_.add_cable({.near = plug_of(words, labels.substr(1, middle - 1)),
                       .far = plug_of({dash + 1, words.end()}, far_label.substr(0, far_label.rfind('\''))),
                       .speed_Bps = speed_of_generation(text_of("{}{}", dash[-2], dash[-1])),
                       .line = line});
  }

  /// An adapter's ports each have a GUID, and those are consecutive.
  Plug plug_of(std::span<const std::string_view> words, std::string_view label) {
    const Role role = lower(words[0]) == "ca" ? Role::endpoint : Role::network_switch;
    std::string name = infiniband_name(role, words[3]);
    std::uint64_t guid = 0;
    std::uint64_t port = 0;
    std::from_chars(words[3].data() + 2, words[3].data() + words[3].size(), guid, 16);
    std::from_chars(words[2].data(), words[2].data() + words[2].size(), port);
    if (role == Role::endpoint) name = adapters_.try_emplace({guid - port, std::string(label)}, name).first->second;
    fabric_.add_node(name, role, label);
    return {name, std::to_string(port), lid_of(words[1])};
  }

  const TextFile& file_;
  InfinibandFabric fabric_;
  std::map<std::pair<std::uint64_t, std::string>, std::string> adapters_;
};

}  // namespace

bool is_ib_ports(const TextFile& file) {
  for (Lines lines(file.text); lines.next() && lines.number() < recognised_lines;) {
    if (starts_with_port(split_words(lines.text().substr(0, 100)))) return true;
  }
  return false;
}

void read_ib_ports(GraphBuilder& builder) { PortReport(builder).read(); }

}  // namespace tailbound::graphs
