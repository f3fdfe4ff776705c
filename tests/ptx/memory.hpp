#pragma once

// Device memory, with what is known about each byte. Anything amiss throws `Fault`.

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "tests/ptx/races.hpp"

namespace tailbound::ptx {

/// One allocation or shared variable. A page costs nothing until it is touched, even if it has been filled.
class Region {
 public:
  Region(const char* memory, std::size_t bytes) : memory_(memory), bytes_(bytes) {}

  [[nodiscard]] std::size_t bytes() const { return bytes_; }

  /// A thread's access, which must be aligned to its size.
  [[nodiscard]] std::byte* access(std::size_t offset, std::size_t bytes, const Accessor& accessor);

  // The host's accesses, between launches.
  void fill(std::size_t offset, std::size_t bytes, std::byte value);
  void upload(std::size_t offset, std::span<const std::byte> from);
  void download(std::size_t offset, std::span<std::byte> to);

  /// Makes every byte uninitialised again.
  void forget();

 private:
  struct Page {
    std::array<std::byte, page_bytes> data;
    std::array<bool, page_bytes> initialised;
    History history;
  };
  struct Slot {
    std::unique_ptr<Page> page;
    /// While there is no page, the value of all its bytes.
    std::optional<std::byte> fill;
  };

  [[noreturn]] void fail(const std::string& what, std::size_t offset, std::size_t bytes) const;
  [[nodiscard]] Slot& slot_at(std::size_t offset);
  [[nodiscard]] Page& page_at(std::size_t offset);
  /// Calls `work(offset, bytes)` for the part of a range in each page.
  template <class Work>
  void for_pages(const char* doing, std::size_t offset, std::size_t bytes, Work work);

  const char* memory_;
  std::size_t bytes_;
  std::vector<Slot> slots_;
};

/// The global memory of all devices. An address holds the number of its allocation, which is never used again, so a
/// stray or stale pointer cannot land in another. None is valid on the host.
class Heap {
 public:
  [[nodiscard]] static bool holds(std::uint64_t address) { return address >> 62 == 1; }
  [[nodiscard]] static std::size_t offset(std::uint64_t address) { return address % (1ULL << offset_bits); }

  [[nodiscard]] std::uint64_t allocate(std::size_t bytes, int device);
  /// Returns the size of the allocation that starts at `address`, and the device that it was on.
  std::pair<std::size_t, int> free(std::uint64_t address);
  void free_all(int device);

  [[nodiscard]] Region& region(std::uint64_t address, int device);

 private:
  static constexpr int offset_bits = 38;

  struct Allocation {
    std::unique_ptr<Region> region;
    int device;
  };

  [[nodiscard]] Allocation& allocation(std::uint64_t address);

  std::vector<Allocation> allocations_;
};

}  // namespace tailbound::ptx
