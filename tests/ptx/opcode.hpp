#pragma once

// Choosing an instruction's handler. To add an instruction, add a line to the decoder of its family.

#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/ptx/program.hpp"

namespace tailbound::ptx {

/// An opcode such as `mul.lo.s32`. A decoder takes the modifiers that it honours; any that remain are an error.
struct Opcode {
  explicit Opcode(std::string_view word);

  bool take(std::string_view modifier);
  [[nodiscard]] bool is(std::string_view wanted, std::string_view modifier) { return name == wanted && take(modifier); }

  std::string_view text;
  std::string_view name;
  std::vector<std::string_view> modifiers;
  /// The first type named, and for `cvt` the second.
  std::string_view type;
  std::string_view source_type;
  /// Its first operand is a vector.
  bool unpacks = false;
};

/// Sets the instruction's handler, and its flow, space and scope. Throws `Fault` if no decoder knows all of the opcode.
void decode(Opcode& opcode, Instruction& instruction);

// Each returns null for an opcode that it does not know.

[[nodiscard]] Handler decode_integer(Opcode& opcode);
[[nodiscard]] Handler decode_float(Opcode& opcode);
[[nodiscard]] Handler decode_move(Opcode& opcode, const Instruction& instruction);
[[nodiscard]] Handler decode_access(Opcode& opcode, Instruction& instruction);
[[nodiscard]] Handler decode_collective(Opcode& opcode, Instruction& instruction);

// Each calls `choose` with a value of the C++ type that stands for a PTX type, or returns null.

template <class Choose>
Handler with_integer(std::string_view type, Choose choose) {
  if (type == "u16" || type == "b16") return choose(std::uint16_t{});
  if (type == "u32" || type == "b32") return choose(std::uint32_t{});
  if (type == "u64" || type == "b64") return choose(std::uint64_t{});
  if (type == "s16") return choose(std::int16_t{});
  if (type == "s32") return choose(std::int32_t{});
  if (type == "s64") return choose(std::int64_t{});
  return nullptr;
}

template <class Choose>
Handler with_float(std::string_view type, Choose choose) {
  if (type == "f32") return choose(float{});
  if (type == "f64") return choose(double{});
  return nullptr;
}

template <class Choose>
Handler with_number(std::string_view type, Choose choose) {
  if (type == "u8" || type == "b8") return choose(std::uint8_t{});
  if (type == "s8") return choose(std::int8_t{});
  return type.starts_with('f') ? with_float(type, choose) : with_integer(type, choose);
}

}  // namespace tailbound::ptx
