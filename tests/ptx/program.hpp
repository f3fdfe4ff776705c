#pragma once

// Kernels as decoded instructions. Every operand is a row of the warp's register file, constants included.

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace tailbound::ptx {

inline constexpr std::uint32_t warp_size = 32;

/// One bit per lane.
using Mask = std::uint32_t;
/// A row: one register of each lane. Bits above the width of its type mean nothing; a predicate is bit 0.
using Lanes = std::array<std::uint64_t, warp_size>;

/// The value of a register that nothing has written. As an address it belongs to no allocation.
inline constexpr std::uint64_t garbage = 0x0bad5b5b5b5b5b5b;

/// The first rows of every register file, in the order in which scheduler.cpp fills them.
inline constexpr std::array<std::string_view, 10> special_registers{
    "%tid.x",       "%ntid.x",      "%ctaid.x",     "%nctaid.x",    "%laneid",
    "%lanemask_eq", "%lanemask_lt", "%lanemask_le", "%lanemask_gt", "%lanemask_ge"};

/// A shared address is the number of its variable above this many bits of offset, so each has bounds of its own.
/// Variable 0 is the dynamic shared memory.
inline constexpr int shared_offset_bits = 20;

struct Warp;
struct Instruction;
using Handler = void (*)(Warp&, const Instruction&, Mask active);

enum class Flow : std::uint8_t { next, branch, exit, warp_sync, block_sync };
enum class Space : std::uint8_t { generic, global, shared, param };

struct Instruction {
  Handler run = nullptr;
  Flow flow = Flow::next;
  Space space = Space::generic;
  bool block_scoped = false;
  /// The operands as written, with vectors flattened and an address reduced to its base.
  std::vector<std::uint32_t> rows;
  /// Added to the base of an address.
  std::uint64_t offset = 0;
  std::uint32_t pc = 0;
  std::uint32_t target = 0;
  bool guarded = false;
  bool guard_negated = false;
  std::uint32_t guard = 0;
};

struct Kernel {
  struct Parameter {
    std::size_t offset;
    std::size_t bytes;
  };
  struct Preset {
    std::uint32_t row;
    std::uint64_t value;
  };

  std::string name;
  std::vector<Parameter> parameters;
  std::vector<Instruction> code;
  /// "file:line" for each instruction.
  std::vector<std::string> sources;
  std::uint32_t rows = special_registers.size();
  /// The constants, and garbage for each register that might be read before it is written.
  std::vector<Preset> presets;
  /// Bytes of each static shared variable, from variable 1 on.
  std::vector<std::size_t> shared_bytes;
  std::uint32_t most_threads = 1024;
};

/// A file of PTX. A kernel is decoded when it is first asked for.
class Module {
 public:
  explicit Module(std::string text);

  /// Throws `Fault` if the kernel is missing, or uses anything that the emulator does not know.
  [[nodiscard]] const Kernel& kernel(const std::string& mangled_name);

 private:
  std::string text_;
  std::map<std::string, Kernel> kernels_;
};

/// A kernel's name without its namespaces and arguments.
[[nodiscard]] std::string plain_name(const std::string& mangled_name);

}  // namespace tailbound::ptx
