#pragma once

// What an instruction's handler works on.

#include <bit>
#include <cstddef>
#include <type_traits>
#include <utility>
#include <vector>

#include "tests/ptx/emulator.hpp"
#include "tests/ptx/fault.hpp"

namespace tailbound::ptx {

/// What the warps of the running block have in common.
struct Block {
  const Launch& launch;
  Gpu& gpu;
  Heap& heap;
  std::vector<std::byte> parameters;
  std::vector<Region> shared;
  std::uint32_t index = 0;
  /// The threads whose predicate was true at the last bar.red.
  std::uint32_t votes = 0;
};

struct Warp {
  Block& block;
  Lanes* rows = nullptr;
  std::uint32_t first_thread = 0;
  /// The lanes that have not exited.
  Mask live = 0;
  /// Each lane's carry flag.
  Mask carries = 0;
  /// The lane at work, for a fault to name.
  std::uint32_t lane = 0;

  [[nodiscard]] Lanes& operand(const Instruction& instruction, std::size_t i) const {
    return rows[instruction.rows[i]];
  }

  template <class Work>
  void for_lanes(Mask active, Work work) {
    for (; active != 0; active &= active - 1) {
      lane = std::countr_zero(active);
      work(lane);
    }
  }
};

[[nodiscard]] inline bool has_lane(Mask mask, std::uint32_t lane) { return (mask >> lane & 1) != 0; }

[[nodiscard]] inline Mask true_lanes(const Lanes& predicate) {
  Mask mask = 0;
  for (std::uint32_t lane = 0; lane < warp_size; ++lane) mask |= static_cast<Mask>(predicate[lane] & 1) << lane;
  return mask;
}

template <class T>
[[nodiscard]] T from_bits(std::uint64_t bits) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<float>(static_cast<std::uint32_t>(bits));
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<double>(bits);
  } else {
    return static_cast<T>(bits);
  }
}

/// Extends a signed integer, as a load or a conversion into a wider register does.
template <class T>
[[nodiscard]] std::uint64_t to_bits(T value) {
  if constexpr (std::is_same_v<T, float>) {
    return std::bit_cast<std::uint32_t>(value);
  } else if constexpr (std::is_same_v<T, double>) {
    return std::bit_cast<std::uint64_t>(value);
  } else {
    return static_cast<std::uint64_t>(value);
  }
}

template <class Function, class Result, class... Inputs>
Handler lanewise_handler(Result (Function::*)(Inputs...) const) {
  return [](Warp& warp, const Instruction& instruction, Mask active) {
    if (instruction.rows.size() != 1 + sizeof...(Inputs)) throw Fault("unknown form of operands");
    [&]<std::size_t... i>(std::index_sequence<i...>) {
      Lanes& result = warp.operand(instruction, 0);
      const std::array inputs{&warp.operand(instruction, i + 1)...};
      warp.for_lanes(active, [&](std::uint32_t lane) {
        result[lane] = to_bits(Function()(from_bits<Inputs>((*inputs[i])[lane])...));
      });
    }
    (std::index_sequence_for<Inputs...>());
  };
}

/// The handler that sets the first operand to a lambda of the others. Its parameters say how to read them.
template <class Function>
[[nodiscard]] Handler lanewise(Function /*function*/) {
  return lanewise_handler(&Function::operator());
}

}  // namespace tailbound::ptx
