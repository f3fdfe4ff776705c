// Floating-point arithmetic. Only rounding to nearest is known, where the host's IEEE 754 gives the same bits.

#include <cmath>
#include <string>

#include "tests/ptx/opcode.hpp"
#include "tests/ptx/warp.hpp"

namespace tailbound::ptx {
namespace {

/// A GPU has one single-precision NaN, and it is not the host's.
template <class T>
T canonical(T value) {
  return std::is_same_v<T, float> && std::isnan(value) ? from_bits<T>(0x7fffffff) : value;
}

/// A NaN loses to any number, and -0 is less than +0.
template <class T, bool largest>
T extreme(T a, T b) {
  if (std::isnan(a) || std::isnan(b)) return canonical(std::isnan(a) ? b : a);
  const bool a_is_less = a < b || (a == b && std::signbit(a));
  return a_is_less == largest ? b : a;
}

template <class T>
void multiply(Warp& warp, const Instruction& instruction, Mask active) {
  lanewise([](T a, T b) { return canonical(a * b); })(warp, instruction, active);
  if (std::is_same_v<T, float> && warp.block.gpu.faulty) {
    warp.for_lanes(active, [&](std::uint32_t lane) { warp.operand(instruction, 0)[lane] ^= 1; });
  }
}

template <class T>
Handler float_arithmetic(Opcode& op) {
  if (op.name == "neg") return lanewise([](T a) { return -a; });
  if (op.name == "abs") return lanewise([](T a) { return std::abs(a); });
  if (op.name == "min") return lanewise([](T a, T b) { return extreme<T, false>(a, b); });
  if (op.name == "max") return lanewise([](T a, T b) { return extreme<T, true>(a, b); });
  if (op.name == "copysign") return lanewise([](T sign, T magnitude) { return std::copysign(magnitude, sign); });
  if (op.is("add", "rn")) return lanewise([](T a, T b) { return canonical(a + b); });
  if (op.is("sub", "rn")) return lanewise([](T a, T b) { return canonical(a - b); });
  if (op.is("mul", "rn")) return multiply<T>;
  if (op.is("div", "rn")) return lanewise([](T a, T b) { return canonical(a / b); });
  if (op.is("rcp", "rn")) return lanewise([](T a) { return canonical(1 / a); });
  if (op.is("sqrt", "rn")) return lanewise([](T a) { return canonical(std::sqrt(a)); });
  if (op.is("fma", "rn")) return lanewise([](T a, T b, T c) { return canonical(std::fma(a, b, c)); });
  if ((op.name == "add" || op.name == "sub" || op.name == "mul") && op.modifiers.empty()) {
    throw Fault(std::string(op.text) + " without .rn, which ptxas may fuse,");
  }
  return nullptr;
}

}  // namespace

Handler decode_float(Opcode& opcode) {
  return with_float(opcode.type, [&]<class T>(T) { return float_arithmetic<T>(opcode); });
}

}  // namespace tailbound::ptx
