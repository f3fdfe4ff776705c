// What dump_fts and ibroute print, and OpenSM's opensm-lfts.dump: for each switch a heading and its entries, as in
//   Unicast lids [0x0-0x28] of switch Lid 2 guid 0x0002c90300f00000 (leaf1):
//   0x000c 015 : (Channel Adapter portguid 0x0002c90300a00231: 'cn32 mlx5_0')
// That is half a gigabyte for 10,000 hosts, so the file is streamed.

#include <charconv>
#include <map>

#include "host/traffic/switch_tables.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"
#include "support/runtime/runtime.hpp"
#include "support/text/line_blocks.hpp"
#include "tailbound/traffic.hpp"

namespace tailbound {
namespace {

using traffic::SwitchTable;

constexpr std::uint64_t first_multicast_lid = 0xc000;

/// Takes a number off the front of `text`.
std::optional<std::uint64_t> take_number(std::string_view& text, int base) {
  std::uint64_t number = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number, base);
  if (error != std::errc()) return std::nullopt;
  text.remove_prefix(end - text.data());
  return number;
}

class TableListing {
 public:
  explicit TableListing(const std::string& name) : file_{.name = name}, found_{.name = name} {}

  void read_block(std::string_view block) {
    for (Lines lines(block); lines.next();) {
      ++line_;
      const std::string_view line = trim(lines.text());
      if (!line.starts_with("0x") && !line.starts_with("0X")) {
        read_heading(lower(line));
      } else if (table_ != nullptr) {
        read_entry(line.substr(2), line.end() == block.end());
      }
    }
  }

  [[nodiscard]] traffic::SwitchTables finish() {
    if (found_.tables.empty()) {
      refuse(
          "{}: it has no forwarding tables, which start with \"Unicast lids\" and a GUID in the output of dump_fts or "
          "ibroute and in opensm-lfts.dump",
          file_.name);
    }
    return std::move(found_);
  }

 private:
  void read_heading(std::string_view line) {
    constexpr std::string_view before_guid = "guid 0x";
    if (!line.starts_with("unicast lids")) return;
    table_ = nullptr;
    if (!contains(line, before_guid)) return;
    line.remove_prefix(line.find(before_guid) + before_guid.size());
    const auto guid = take_number(line, 16);
    if (!guid) return;
    const auto [known, is_new] = places_.try_emplace(*guid, found_.tables.size());
    if (is_new) found_.tables.push_back({.guid = *guid});
    if (found_.tables.size() >= first_multicast_lid)
      file_.fault(line_, "that makes {} switches, more than a subnet has LIDs for", found_.tables.size());
    table_ = &found_.tables[known->second];
  }

  /// `ends_file` says that not even a line end follows it.
  void read_entry(std::string_view entry, bool ends_file) {
    const auto lid = take_number(entry, 16);
    entry = trim(entry);
    const std::size_t length = entry.size();
    const auto port = take_number(entry, 10);
    if (!lid || !port || *lid >= first_multicast_lid || (!entry.empty() && is_letter(entry.front()))) return;
    if (ends_file && entry.empty() && length < port_digits_) return;  // it was cut within the port
    port_digits_ = length - entry.size();
    if (*port > SwitchTable::no_entry) file_.fault(line_, "{} is no port, as those end at 254", *port);
    if (*port == SwitchTable::no_entry) return;
    if (*lid >= table_->ports.size()) lengthen_table(*lid + 1);
    std::uint8_t& known = table_->ports[*lid];
    if (known != SwitchTable::no_entry && known != *port) {
      file_.fault(line_, "the switch 0x{:016x} has both port {} and port {} for LID {}; is this more than one dump?",
                  table_->guid, known, *port, *lid);
    }
    known = static_cast<std::uint8_t>(*port);
  }

  void lengthen_table(std::size_t lids) {
    constexpr std::size_t bytes_per_check = 1 << 24;
    const std::size_t before = std::exchange(bytes_, bytes_ + lids - table_->ports.size());
    if (bytes_ / bytes_per_check > before / bytes_per_check)
      require_memory(file_.name + ": holding its tables", 2.0 * static_cast<double>(bytes_));
    table_->ports.resize(lids, SwitchTable::no_entry);
  }

  TextFile file_;  // for its messages
  traffic::SwitchTables found_;
  std::map<std::uint64_t, std::size_t> places_;  // by GUID
  SwitchTable* table_ = nullptr;
  std::size_t line_ = 0;
  std::size_t port_digits_ = 0;  // of the last entry
  std::size_t bytes_ = 0;
};

traffic::SwitchTables read_tables(ByteStream& bytes) {
  refuse_binary_formats(bytes.name(), bytes.peek());
  if (const std::size_t zero = bytes.peek().find('\0'); zero != std::string_view::npos)
    TextFile{bytes.name(), std::string(bytes.peek())}.refuse_encoding(LineCounter(bytes.peek()).at(zero));
  TableListing listing(bytes.name());
  LineBlocks blocks(bytes);
  for (std::string block; blocks.next(block);) {
    check_cancelled();
    make_log_lines_plain(block);
    listing.read_block(block);
  }
  return listing.finish();
}

}  // namespace

ForwardingTables::ForwardingTables(traffic::SwitchTables switches)
    : switches_(std::make_shared<const traffic::SwitchTables>(std::move(switches))) {}

ForwardingTables ForwardingTables::read(const InputFile& file, Context& context) {
  const auto call = context.runtime().enter();
  return ForwardingTables(context.runtime().digest(file, read_tables));
}

std::string ForwardingTables::name() const { return switches_->name; }

}  // namespace tailbound
