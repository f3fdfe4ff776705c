#include "host/packets/packet_queue.hpp"

#include "support/base/memory.hpp"

namespace tailbound::packets {

void BlockStore::lend(std::vector<Block*>& blocks) {
  constexpr std::size_t batches_per_check = 1024;
  const std::lock_guard lock(mutex_);
  if (free_.empty()) {
    if ((all_.size() + 1) % batches_per_check == 0)
      require_memory("the packets in the switches' buffers and on the links",
                     1.5 * static_cast<double>(all_.size() * batch * sizeof(Block)));
    for (Block& block : all_.emplace_back()) free_.push_back(&block);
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
