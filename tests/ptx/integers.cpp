// Integer arithmetic, logic and bit fields. Sums and products are taken in 64 unsigned bits, which wrap as a GPU's do.

#include <algorithm>

#include "tests/ptx/opcode.hpp"
#include "tests/ptx/warp.hpp"

namespace tailbound::ptx {
namespace {

using U32 = std::uint32_t;
using U64 = std::uint64_t;
__extension__ using I128 = __int128;
__extension__ using U128 = unsigned __int128;

template <class T>
constexpr U32 width = 8 * sizeof(T);

U64 low_bits(U32 count) { return count >= 64 ? ~U64{0} : (U64{1} << count) - 1; }

template <class T>
U64 high_product(T a, T b) {
  return static_cast<U64>(static_cast<U128>(a) * static_cast<U128>(b) >> width<T>);
}

/// Widened, so that the least integer over -1 wraps and does not trap.
template <class T>
auto divisor(T value) {
  if (value == 0) throw Fault("integer division by zero");
  return static_cast<std::conditional_t<std::is_signed_v<T>, I128, T>>(value);
}

template <class T>
U64 shift_right(T a, U32 count) {
  if (count < width<T>) return to_bits(a >> count);
  return std::cmp_less(a, 0) ? ~U64{0} : 0;
}

/// The position of the highest bit that differs from the sign, or all ones.
template <class T>
U32 highest_bit(T a) {
  return static_cast<U32>(std::bit_width(std::cmp_less(a, 0) ? ~to_bits(a) : to_bits(a))) - 1;
}

template <class T>
U64 reverse_bits(T a) {
  U64 reversed = 0;
  for (U32 bit = 0; bit < width<T>; ++bit) reversed = reversed << 1 | (to_bits(a) >> bit & 1);
  return reversed;
}

template <class T>
U64 extract_field(T a, std::uint8_t start, std::uint8_t length) {
  const U64 field = shift_right(a, start) & low_bits(length);
  const bool negative = std::is_signed_v<T> && length != 0 && (shift_right(a, start + length - 1) & 1) != 0;
  return negative ? field | ~low_bits(length) : field;
}

U64 insert_field(U64 field, U64 into, std::uint8_t start, std::uint8_t length) {
  if (start >= 64) return into;
  const U64 mask = low_bits(length) << start;
  return (into & ~mask) | (field << start & mask);
}

U64 joined(U32 low, U32 high) { return U64{high} << 32 | low; }

U32 permute_bytes(U32 low, U32 high, U32 selectors) {
  U32 result = 0;
  for (U32 i = 0; i < 4; ++i) {
    const U32 selector = selectors >> 4 * i;
    const U32 byte = joined(low, high) >> 8 * (selector & 7) & 0xff;
    result |= ((selector & 8) != 0 ? (byte >> 7) * 0xff : byte) << 8 * i;
  }
  return result;
}

/// add.cc, addc, sub.cc and subc, of which nvcc makes 128-bit sums.
template <class T, int sign, bool reads_carry, bool writes_carry>
void add_with_carry(Warp& warp, const Instruction& instruction, Mask active) {
  warp.for_lanes(active, [&](U32 lane) {
    const auto input = [&](int i) {
      return I128{from_bits<std::make_unsigned_t<T>>(warp.operand(instruction, i)[lane])};
    };
    const I128 sum = input(1) + sign * (input(2) + (reads_carry && has_lane(warp.carries, lane)));
    warp.operand(instruction, 0)[lane] = static_cast<U64>(sum);
    if (writes_carry) warp.carries = (warp.carries & ~(1U << lane)) | (sum >> width<T> != 0 ? 1U << lane : 0);
  });
}

template <class T>
Handler integer_arithmetic(Opcode& op) {
  if (op.is("add", "cc")) return add_with_carry<T, 1, false, true>;
  if (op.is("sub", "cc")) return add_with_carry<T, -1, false, true>;
  if (op.name == "addc") return op.take("cc") ? add_with_carry<T, 1, true, true> : add_with_carry<T, 1, true, false>;
  if (op.name == "subc") return op.take("cc") ? add_with_carry<T, -1, true, true> : add_with_carry<T, -1, true, false>;
  if (op.name == "add") return lanewise([](U64 a, U64 b) { return a + b; });
  if (op.name == "sub") return lanewise([](U64 a, U64 b) { return a - b; });
  if (op.name == "neg") return lanewise([](U64 a) { return -a; });
  if (op.name == "abs") return lanewise([](T a) { return std::cmp_less(a, 0) ? -to_bits(a) : to_bits(a); });
  if (op.name == "min") return lanewise([](T a, T b) { return std::min(a, b); });
  if (op.name == "max") return lanewise([](T a, T b) { return std::max(a, b); });
  if (op.name == "div") return lanewise([](T a, T b) { return a / divisor(b); });
  if (op.name == "rem") return lanewise([](T a, T b) { return a % divisor(b); });
  if (op.is("mul", "lo") || op.is("mul", "wide")) return lanewise([](T a, T b) { return to_bits(a) * to_bits(b); });
  if (op.is("mul", "hi")) return lanewise([](T a, T b) { return high_product(a, b); });
  if (op.is("mad", "hi")) return lanewise([](T a, T b, U64 c) { return high_product(a, b) + c; });
  if (op.is("mad", "lo") || op.is("mad", "wide")) {
    return lanewise([](T a, T b, U64 c) { return to_bits(a) * to_bits(b) + c; });
  }
  return nullptr;
}

template <class T>
Handler bit_operation(Opcode& op) {
  using Unsigned = std::make_unsigned_t<T>;
  using Byte = std::uint8_t;
  if (op.name == "shl") return lanewise([](U64 a, U32 count) { return count < width<T> ? a << count : 0; });
  if (op.name == "shr") return lanewise([](T a, U32 count) { return shift_right(a, count); });
  if (op.name == "popc") return lanewise([](Unsigned a) { return std::popcount(a); });
  if (op.name == "clz") return lanewise([](Unsigned a) { return std::countl_zero(a); });
  if (op.name == "brev") return lanewise([](T a) { return reverse_bits(a); });
  if (op.is("bfind", "shiftamt")) {
    return lanewise([](T a) { return highest_bit(a) == ~0U ? ~0U : width<T> - 1 - highest_bit(a); });
  }
  if (op.name == "bfind") return lanewise([](T a) { return highest_bit(a); });
  if (op.name == "bfe") return lanewise([](T a, Byte start, Byte length) { return extract_field(a, start, length); });
  if (op.name == "bfi") {
    return lanewise([](U64 a, U64 b, Byte start, Byte length) { return insert_field(a, b, start, length); });
  }
  return nullptr;
}

Handler funnel_shift(Opcode& op) {
  if (op.take("wrap")) {
    if (op.take("l")) return lanewise([](U32 a, U32 b, U32 count) { return joined(a, b) << count % 32 >> 32; });
    if (op.take("r")) return lanewise([](U32 a, U32 b, U32 count) { return joined(a, b) >> count % 32; });
  } else if (op.take("clamp")) {
    if (op.take("l")) return lanewise([](U32 a, U32 b, U32 n) { return joined(a, b) << std::min(n, 32U) >> 32; });
    if (op.take("r")) return lanewise([](U32 a, U32 b, U32 n) { return joined(a, b) >> std::min(n, 32U); });
  }
  return nullptr;
}

}  // namespace

Handler decode_integer(Opcode& opcode) {
  if (opcode.name == "and") return lanewise([](U64 a, U64 b) { return a & b; });
  if (opcode.name == "or") return lanewise([](U64 a, U64 b) { return a | b; });
  if (opcode.name == "xor") return lanewise([](U64 a, U64 b) { return a ^ b; });
  if (opcode.name == "not") return lanewise([](U64 a) { return ~a; });
  if (opcode.name == "prmt") return lanewise([](U32 a, U32 b, U32 c) { return permute_bytes(a, b, c); });
  if (opcode.name == "shf") return funnel_shift(opcode);
  return with_integer(opcode.type, [&]<class T>(T) {
    const Handler run = integer_arithmetic<T>(opcode);
    return run != nullptr ? run : bit_operation<T>(opcode);
  });
}

}  // namespace tailbound::ptx
