#include "tests/ptx/races.hpp"

#include <bit>

#include "tests/ptx/fault.hpp"

namespace tailbound::ptx {
namespace {

constexpr bool is_atomic(Access access) { return access == Access::atomic_read || access >= Access::atomic_write; }

/// For each kind of access, one bit for each kind that it can race with.
constexpr auto conflicts = [] {
  std::array<unsigned, access_kinds> table{};
  for (std::size_t i = 0; i < access_kinds; ++i) {
    for (std::size_t j = 0; j < access_kinds; ++j) {
      const auto a = static_cast<Access>(i);
      const auto b = static_cast<Access>(j);
      if ((writes(a) || writes(b)) && !(is_atomic(a) && is_atomic(b))) table[i] |= 1U << j;
    }
  }
  return table;
}();

}  // namespace

std::string name_of(Access access) {
  constexpr std::array names{"read", "read (ld.global.nc)", "atomic read", "write", "atomic write", "atomic update"};
  return names[static_cast<std::size_t>(access)];
}

void Clock::pass_warp_barrier(std::uint32_t thread, Mask members) {
  ++now;
  for (; members != 0; members &= members - 1) last_met[thread][std::countr_zero(members)] = now;
}

bool History::happened_before(Stamp earlier, const Accessor& accessor) {
  const Clock& clock = accessor.clock;
  if (earlier.time < accessor.horizon) return true;
  if (earlier.time < clock.block_start) return false;
  const std::uint32_t thread = earlier.thread;
  if (earlier.time < clock.last_barrier || thread == accessor.thread) return true;
  return thread / warp_size == accessor.thread / warp_size &&
         earlier.time < clock.last_met[accessor.thread][thread % warp_size];
}

void History::check(Stamp earlier, Access kind, const Accessor& accessor, const char* memory) {
  // The cache behind ld.global.nc is not kept coherent within a launch, so no barrier helps it.
  const bool noncoherent = kind == Access::noncoherent_read || accessor.access == Access::noncoherent_read;
  if (!noncoherent && happened_before(earlier, accessor)) return;
  Fault fault(std::string(noncoherent ? "non-coherent read" : "data race") + " in " + memory + ": this " +
              name_of(accessor.access) + " conflicts with the " + name_of(kind) + " by thread " +
              std::to_string(static_cast<std::uint32_t>(earlier.thread)) +
              (earlier.time < accessor.clock.block_start ? " of another block" : " of this block"));
  fault.earlier_pc = static_cast<std::uint32_t>(earlier.pc);
  throw Fault(fault);
}

void History::split_into_bytes() {
  for (std::vector<Cell>& cells : cells_) {
    std::vector<Cell> split(cells.size() << cell_shift_);
    for (std::size_t i = 0; i < split.size(); ++i) split[i] = cells[i >> cell_shift_];
    cells = std::move(split);
  }
  cell_shift_ = 0;
}

void History::record(std::size_t offset, std::size_t bytes, const Accessor& accessor, const char* memory) {
  if (bytes >> cell_shift_ == 0) split_into_bytes();
  if (horizon_ != accessor.horizon) kinds_seen_ = 0;
  horizon_ = accessor.horizon;
  const std::size_t first = offset >> cell_shift_;
  const std::size_t end = (offset + bytes) >> cell_shift_;
  const auto own_kind = static_cast<std::size_t>(accessor.access);

  for (unsigned kinds = kinds_seen_ & conflicts[own_kind]; kinds != 0; kinds &= kinds - 1) {
    const int kind = std::countr_zero(kinds);
    for (std::size_t i = first; i < end; ++i) {
      for (const Stamp earlier : cells_[kind][i]) {
        if (earlier.time >= horizon_) check(earlier, static_cast<Access>(kind), accessor, memory);
      }
    }
  }

  kinds_seen_ |= 1U << own_kind;
  std::vector<Cell>& cells = cells_[own_kind];
  if (cells.empty()) cells.resize(page_bytes >> cell_shift_);
  const Stamp stamp{accessor.clock.now, accessor.thread, accessor.pc};
  for (std::size_t i = first; i < end; ++i) cells[i][happened_before(cells[i][0], accessor) ? 0 : 1] = stamp;
}

}  // namespace tailbound::ptx
