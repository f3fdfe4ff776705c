#include "tests/ptx/memory.hpp"

#include <algorithm>
#include <cstring>

#include "tests/ptx/fault.hpp"

namespace tailbound::ptx {

void Region::fail(const std::string& what, std::size_t offset, std::size_t bytes) const {
  throw Fault(what + " of " + memory_ + ": " + std::to_string(bytes) + " bytes at offset " + std::to_string(offset) +
              " of " + std::to_string(bytes_));
}

Region::Slot& Region::slot_at(std::size_t offset) {
  if (offset / page_bytes >= slots_.size()) slots_.resize(offset / page_bytes + 1);
  return slots_[offset / page_bytes];
}

Region::Page& Region::page_at(std::size_t offset) {
  Slot& slot = slot_at(offset);
  if (!slot.page) {
    slot.page = std::make_unique<Page>();
    slot.page->data.fill(slot.fill.value_or(std::byte{}));
    slot.page->initialised.fill(slot.fill.has_value());
  }
  return *slot.page;
}

std::byte* Region::access(std::size_t offset, std::size_t bytes, const Accessor& accessor) {
  if (offset + bytes > bytes_) fail("out-of-bounds " + name_of(accessor.access), offset, bytes);
  Page& page = page_at(offset);
  const std::size_t at = offset % page_bytes;
  page.history.record(at, bytes, accessor, memory_);
  if (!reads(accessor.access)) {
    std::fill_n(&page.initialised[at], bytes, true);
  } else if (std::memchr(&page.initialised[at], 0, bytes) != nullptr) {
    fail("uninitialised " + name_of(accessor.access), offset, bytes);
  }
  return &page.data[at];
}

template <class Work>
void Region::for_pages(const char* doing, std::size_t offset, std::size_t bytes, Work work) {
  if (offset > bytes_ || bytes > bytes_ - offset) fail(std::string("out-of-bounds ") + doing, offset, bytes);
  for (std::size_t at = offset; at < offset + bytes;) {
    const std::size_t count = std::min(offset + bytes - at, page_bytes - at % page_bytes);
    work(at, count);
    at += count;
  }
}

void Region::fill(std::size_t offset, std::size_t bytes, std::byte value) {
  for_pages("memset", offset, bytes, [&](std::size_t at, std::size_t count) {
    if (count == page_bytes && !slot_at(at).page) {
      slot_at(at).fill = value;
      return;
    }
    Page& page = page_at(at);
    std::fill_n(&page.data[at % page_bytes], count, value);
    std::fill_n(&page.initialised[at % page_bytes], count, true);
  });
}

void Region::upload(std::size_t offset, std::span<const std::byte> from) {
  for_pages("upload", offset, from.size(), [&](std::size_t at, std::size_t count) {
    Page& page = page_at(at);
    std::copy_n(&from[at - offset], count, &page.data[at % page_bytes]);
    std::fill_n(&page.initialised[at % page_bytes], count, true);
  });
}

void Region::download(std::size_t offset, std::span<std::byte> to) {
  for_pages("download", offset, to.size(), [&](std::size_t at, std::size_t count) {
    if (const Slot& slot = slot_at(at); !slot.page && slot.fill) {
      std::fill_n(&to[at - offset], count, *slot.fill);
      return;
    }
    const Page& page = page_at(at);
    const bool* const flags = &page.initialised[at % page_bytes];
    if (const bool* const gap = std::find(flags, flags + count, false); gap != flags + count) {
      fail("uninitialised download", at + (gap - flags), std::find(gap, flags + count, true) - gap);
    }
    std::copy_n(&page.data[at % page_bytes], count, &to[at - offset]);
  });
}

void Region::forget() {
  for (Slot& slot : slots_) {
    slot.fill.reset();
    if (slot.page) slot.page->initialised.fill(false);
  }
}

std::uint64_t Heap::allocate(std::size_t bytes, int device) {
  allocations_.push_back({std::make_unique<Region>("global memory", bytes), device});
  return 1ULL << 62 | (allocations_.size() - 1) << offset_bits;
}

std::pair<std::size_t, int> Heap::free(std::uint64_t address) {
  Allocation& found = allocation(address);
  if (offset(address) != 0) throw Fault("cudaFree of the middle of an allocation");
  const std::unique_ptr<Region> freed = std::move(found.region);
  return {freed->bytes(), found.device};
}

void Heap::free_all(int device) {
  for (Allocation& each : allocations_) {
    if (each.device == device) each.region.reset();
  }
}

Heap::Allocation& Heap::allocation(std::uint64_t address) {
  const std::uint64_t number = (address ^ 1ULL << 62) >> offset_bits;
  if (number >= allocations_.size()) throw Fault("out-of-bounds address, in no allocation");
  if (!allocations_[number].region) throw Fault("use of freed memory, or out of the bounds of the next allocation");
  return allocations_[number];
}

Region& Heap::region(std::uint64_t address, int device) {
  const Allocation& found = allocation(address);
  if (found.device != device) {
    throw Fault("device " + std::to_string(device) + " uses memory of device " + std::to_string(found.device));
  }
  return *found.region;
}

}  // namespace tailbound::ptx
