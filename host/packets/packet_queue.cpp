#include "host/packets/packet_queue.hpp"

#include <algorithm>

#include "support/base/memory.hpp"

namespace tailbound::packets {

void BlockStore::lend(std::vector<Block*>& blocks) {
  constexpr std::size_t most_at_once = 256 * batch;
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    const std::size_t count = std::clamp(blocks_, batch, most_at_once);
    blocks_ += count;
    require_memory("holding the packets in the buffers and on the links",
                   1.5 * static_cast<double>(blocks_ * sizeof(Block)));
    Block* const first = all_.emplace_back(count).data();
    for (std::size_t i = count; i-- > 0;) free_.push_back(first + i);
  }
  blocks.insert(blocks.end(), free_.end() - batch, free_.end());
  free_.resize(free_.size() - batch);
}

void BlockStore::take_back(std::vector<Block*>& blocks) {
  const std::lock_guard lock(mutex_);
  free_.insert(free_.end(), blocks.begin(), blocks.begin() + batch);
  blocks.erase(blocks.begin(), blocks.begin() + batch);
}

}  // namespace tailbound::packets
