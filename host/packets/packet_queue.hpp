#pragma once

// Packets wait, and travel, in chains of small blocks. The block that was freed last is used next, so that it is still
// in the cache.

#include <array>
#include <mutex>
#include <utility>
#include <vector>

#include "host/packets/packet.hpp"
#include "kernels/backends/cpu/huge_array.hpp"

namespace tailbound::packets {

struct alignas(64) Block {
  static constexpr std::uint32_t capacity = 10;
  std::array<Packet, capacity> packets;
  Block* next;

  void prefetch() const {
    for (std::size_t line = 0; line < sizeof(Block); line += alignof(Block))
      __builtin_prefetch(reinterpret_cast<const char*>(this) + line);
  }
};

/// Owns the blocks of one simulation, and hands them to threads in batches.
class BlockStore {
 public:
  static constexpr std::size_t batch = 256;

  /// Refuses to grow past the machine's memory.
  void lend(std::vector<Block*>& blocks);
  void take_back(std::vector<Block*>& blocks);

 private:
  std::mutex mutex_;
  std::vector<kernels::cpu::HugeArray<Block>> all_;
  std::size_t blocks_ = 0;
  std::vector<Block*> free_;
};

/// One thread's free blocks.
class BlockPool {
 public:
  explicit BlockPool(BlockStore& store) : store_(store) {}

  [[nodiscard]] Block* take() {
    if (free_.empty()) store_.lend(free_);
    Block* block = free_.back();
    free_.pop_back();
    block->next = nullptr;
    return block;
  }

  void give(Block* block) {
    free_.push_back(block);
    if (free_.size() > 8 * BlockStore::batch) store_.take_back(free_);
  }

 private:
  BlockStore& store_;
  std::vector<Block*> free_;
};

/// The writing or the reading end of a chain. The writer adds a block as soon as it fills one, so a reader on another
/// thread never meets a link that is not there yet.
struct ChainEnd {
  Block* block = nullptr;
  std::uint32_t place = 0;
  std::uint32_t passed = 0;  ///< the packets that it has written or read; it wraps round

  [[nodiscard]] Packet& packet() const { return block->packets[place]; }

  void write(const Packet& written, BlockPool& pool) {
    packet() = written;
    ++passed;
    if (++place < Block::capacity) return;
    block = block->next = pool.take();
    place = 0;
  }

  /// Starts to load the block after this one, if the first `written` packets reach it.
  void prefetch_ahead(std::uint32_t written) const {
    if (written - passed > Block::capacity - place) block->next->prefetch();
  }

  /// At least `written` packets have been written, and not all of them read.
  [[nodiscard]] Packet read(std::uint32_t written, BlockPool& pool) {
    const Packet found = packet();
    ++passed;
    if (++place == Block::capacity) {
      pool.give(std::exchange(block, block->next));
      place = 0;
      prefetch_ahead(written);
    }
    return found;
  }
};

/// First in, first out. It holds no block while it is empty.
class PacketQueue {
 public:
  [[nodiscard]] bool empty() const { return head_.block == nullptr; }
  [[nodiscard]] const Packet& front() const { return head_.packet(); }

  void prefetch() const {
    if (empty()) return;
    head_.block->prefetch();
    __builtin_prefetch(&tail_.packet());
  }

  void prefetch_ahead() const {
    if (!empty()) head_.prefetch_ahead(tail_.passed);
  }

  void push(const Packet& packet, BlockPool& pool) {
    if (empty()) {
      Block* const block = pool.take();
      head_ = {.block = block};
      tail_ = {.block = block};
    }
    tail_.write(packet, pool);
  }

  [[nodiscard]] Packet pop(BlockPool& pool) {
    const Packet packet = head_.read(tail_.passed, pool);
    if (head_.passed == tail_.passed) pool.give(std::exchange(head_.block, nullptr));
    return packet;
  }

  template <class Visit>
  void for_each(const Visit& visit) const {
    for (ChainEnd at = head_; !empty() && at.passed != tail_.passed; ++at.passed) {
      visit(at.packet());
      if (++at.place == Block::capacity) at = {at.block->next, 0, at.passed};
    }
  }

 private:
  ChainEnd head_, tail_;
};

}  // namespace tailbound::packets
