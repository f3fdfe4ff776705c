// Moves, selections, comparisons and conversions.

#include <cmath>
#include <limits>

#include "tests/ptx/opcode.hpp"
#include "tests/ptx/warp.hpp"

namespace tailbound::ptx {
namespace {

template <class T>
void pack(Warp& warp, const Instruction& instruction, Mask active) {
  const std::size_t parts = instruction.rows.size() - 1;
  const std::size_t bits = 8 * sizeof(T) / parts;
  warp.for_lanes(active, [&](std::uint32_t lane) {
    std::uint64_t packed = 0;
    for (std::size_t i = parts; i > 0; --i)
      packed = packed << bits | warp.operand(instruction, i)[lane] % (1ULL << bits);
    warp.operand(instruction, 0)[lane] = packed;
  });
}

template <class T>
void unpack(Warp& warp, const Instruction& instruction, Mask active) {
  const std::size_t parts = instruction.rows.size() - 1;
  const std::size_t bits = 8 * sizeof(T) / parts;
  warp.for_lanes(active, [&](std::uint32_t lane) {
    const std::uint64_t packed = warp.operand(instruction, parts)[lane];
    for (std::size_t i = 0; i < parts; ++i) warp.operand(instruction, i)[lane] = packed >> i * bits;
  });
}

template <class T>
Handler comparison(Opcode& op) {
  if (op.take("eq")) return lanewise([](T a, T b) { return a == b; });
  if (op.take("ne")) return lanewise([](T a, T b) { return a < b || b < a; });
  if (op.take("lt") || op.take("lo")) return lanewise([](T a, T b) { return a < b; });
  if (op.take("le") || op.take("ls")) return lanewise([](T a, T b) { return a <= b; });
  if (op.take("gt") || op.take("hi")) return lanewise([](T a, T b) { return a > b; });
  if (op.take("ge") || op.take("hs")) return lanewise([](T a, T b) { return a >= b; });
  if constexpr (std::is_floating_point_v<T>) {
    if (op.take("equ")) return lanewise([](T a, T b) { return std::isunordered(a, b) || a == b; });
    if (op.take("neu")) return lanewise([](T a, T b) { return a != b; });
    if (op.take("ltu")) return lanewise([](T a, T b) { return std::isunordered(a, b) || a < b; });
    if (op.take("leu")) return lanewise([](T a, T b) { return std::isunordered(a, b) || a <= b; });
    if (op.take("gtu")) return lanewise([](T a, T b) { return std::isunordered(a, b) || a > b; });
    if (op.take("geu")) return lanewise([](T a, T b) { return std::isunordered(a, b) || a >= b; });
    if (op.take("num")) return lanewise([](T a, T b) { return !std::isunordered(a, b); });
    if (op.take("nan")) return lanewise([](T a, T b) { return std::isunordered(a, b); });
  }
  return nullptr;
}

/// Out of range, an integer takes its nearest value. A NaN gives 0, or the top bit alone if either type has 64 bits.
template <class To, class From>
To saturated(From integral) {
  if constexpr (std::is_integral_v<To>) {
    using Limits = std::numeric_limits<To>;
    if (std::isnan(integral)) return sizeof(To) == 8 || sizeof(From) == 8 ? To(1ULL << (8 * sizeof(To) - 1)) : 0;
    if (integral <= static_cast<From>(Limits::min())) return Limits::min();
    if (integral >= static_cast<From>(Limits::max())) return Limits::max();
  }
  return static_cast<To>(integral);
}

template <class To, class From>
Handler conversion(Opcode& op) {
  if constexpr (std::is_floating_point_v<From>) {
    if (op.take("rzi")) return lanewise([](From a) { return saturated<To>(std::trunc(a)); });
    if (op.take("rmi")) return lanewise([](From a) { return saturated<To>(std::floor(a)); });
    if (op.take("rpi")) return lanewise([](From a) { return saturated<To>(std::ceil(a)); });
    if (op.take("rni")) return lanewise([](From a) { return saturated<To>(std::nearbyint(a)); });
  }
  if constexpr (std::is_floating_point_v<To>) op.take("rn");
  return lanewise([](From a) { return static_cast<To>(a); });
}

}  // namespace

Handler decode_move(Opcode& opcode, const Instruction& instruction) {
  using Bits = std::uint64_t;
  if (opcode.name == "mov" && instruction.rows.size() == 2) return lanewise([](Bits a) { return a; });
  if (opcode.name == "mov") {
    return with_integer(opcode.type, [&]<class T>(T) -> Handler { return opcode.unpacks ? unpack<T> : pack<T>; });
  }
  if (opcode.name == "selp")
    return lanewise([](Bits a, Bits b, Bits predicate) { return (predicate & 1) != 0 ? a : b; });
  if (opcode.name == "setp") return with_number(opcode.type, [&]<class T>(T) { return comparison<T>(opcode); });
  if (opcode.name != "cvt") return nullptr;
  return with_number(opcode.type, [&]<class To>(To) {
    return with_number(opcode.source_type, [&]<class From>(From) { return conversion<To, From>(opcode); });
  });
}

}  // namespace tailbound::ptx
