#include "support/base/name_index.hpp"

#include <utility>

namespace tailbound {
inline namespace support {

std::uint32_t NameIndex::insert(std::size_t slot, std::uint64_t key, std::string_view name) {
  const auto number = static_cast<std::uint32_t>(names_.size());
  names_.emplace_back(name);
  slots_[slot] = {key, number};
  if (2 * names_.size() > slots_.size()) {
    const std::vector<Slot> old = std::exchange(slots_, std::vector<Slot>(2 * slots_.size()));
    --shift_;
    for (const Slot& entry : old) {
      if (entry.key != 0) slots_[find_slot(entry.key, names_[entry.number])] = entry;
    }
  }
  return number;
}

}  // namespace support
}  // namespace tailbound
