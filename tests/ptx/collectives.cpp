// Instructions that threads execute together. The scheduler runs one only when all its threads have reached it.
// The last operand of a warp's collective is the mask of the lanes that take part.

#include <algorithm>

#include "tests/ptx/opcode.hpp"
#include "tests/ptx/warp.hpp"

namespace tailbound::ptx {
namespace {

Mask members(const Warp& warp, const Instruction& instruction, std::uint32_t lane) {
  return static_cast<Mask>(warp.rows[instruction.rows.back()][lane]) & warp.live;
}

enum class Shuffle : std::uint8_t { up, down, butterfly, index };

/// shfl.sync d[|p], a, b, c, mask. `c` holds the last lane of a segment and, from bit 8, the bits that number segments.
template <Shuffle mode>
void shuffle(Warp& warp, const Instruction& instruction, Mask active) {
  const std::size_t a = instruction.rows.size() - 4;
  const Lanes values = warp.operand(instruction, a);
  warp.for_lanes(active, [&](std::uint32_t lane) {
    const int self = static_cast<int>(lane);
    const int b = static_cast<int>(warp.operand(instruction, a + 1)[lane] & 31);
    const int c = static_cast<int>(warp.operand(instruction, a + 2)[lane] & 0x1f1f);
    const int segment = c >> 8;
    const int limit = (self & segment) | (c & 31 & ~segment);
    int source = (self & segment) | (b & ~segment);
    if (mode == Shuffle::up) source = self - b;
    if (mode == Shuffle::down) source = self + b;
    if (mode == Shuffle::butterfly) source = self ^ b;
    const bool in_range = mode == Shuffle::up ? source >= limit : source <= limit;
    if (!in_range) source = self;
    warp.operand(instruction, 0)[lane] = has_lane(members(warp, instruction, lane), source) ? values[source] : garbage;
    if (a == 2) warp.operand(instruction, 1)[lane] = in_range ? 1 : 0;
  });
}

/// Each lane's result is `combine(its own lane, all lanes' values, its members)`.
template <class Combine>
Handler across_lanes(Combine /*combine*/) {
  return [](Warp& warp, const Instruction& instruction, Mask active) {
    const Lanes values = warp.operand(instruction, 1);
    warp.for_lanes(active, [&](std::uint32_t lane) {
      warp.operand(instruction, 0)[lane] = to_bits(Combine()(lane, values, members(warp, instruction, lane)));
    });
  };
}

template <class T, class Fold>
Handler fold_lanes(Fold /*fold*/) {
  return across_lanes([](std::uint32_t lane, const Lanes& values, Mask group) {
    T result = from_bits<T>(values[lane]);
    for (std::uint32_t other = 0; other < warp_size; ++other) {
      if (other != lane && has_lane(group, other)) result = static_cast<T>(Fold()(result, from_bits<T>(values[other])));
    }
    return result;
  });
}

template <class T>
Handler reduce_or_match(Opcode& op) {
  if (op.is("redux", "add")) return fold_lanes<T>([](T a, T b) { return to_bits(a) + to_bits(b); });
  if (op.is("redux", "min")) return fold_lanes<T>([](T a, T b) { return std::min(a, b); });
  if (op.is("redux", "max")) return fold_lanes<T>([](T a, T b) { return std::max(a, b); });
  if (op.is("redux", "and")) return fold_lanes<T>([](T a, T b) { return a & b; });
  if (op.is("redux", "or")) return fold_lanes<T>([](T a, T b) { return a | b; });
  if (op.is("redux", "xor")) return fold_lanes<T>([](T a, T b) { return a ^ b; });
  if (!op.is("match", "any")) return nullptr;
  return across_lanes([](std::uint32_t lane, const Lanes& values, Mask group) {
    Mask equal = 0;
    for (std::uint32_t other = 0; other < warp_size; ++other) {
      if (from_bits<T>(values[other]) == from_bits<T>(values[lane])) equal |= 1U << other;
    }
    return equal & group;
  });
}

void synchronise_warp(Warp& warp, const Instruction& instruction, Mask active) {
  warp.for_lanes(active, [&](std::uint32_t lane) {
    warp.block.gpu.clock.pass_warp_barrier(warp.first_thread + lane, members(warp, instruction, lane));
  });
}

Handler warp_collective(Opcode& op) {
  using Lane = std::uint32_t;
  if (op.is("bar", "warp")) return synchronise_warp;
  if (op.is("shfl", "up")) return shuffle<Shuffle::up>;
  if (op.is("shfl", "down")) return shuffle<Shuffle::down>;
  if (op.is("shfl", "bfly")) return shuffle<Shuffle::butterfly>;
  if (op.is("shfl", "idx")) return shuffle<Shuffle::index>;
  if (op.is("vote", "ballot")) return across_lanes([](Lane, const Lanes& p, Mask in) { return true_lanes(p) & in; });
  if (op.is("vote", "any"))
    return across_lanes([](Lane, const Lanes& p, Mask in) { return (true_lanes(p) & in) != 0; });
  if (op.is("vote", "all"))
    return across_lanes([](Lane, const Lanes& p, Mask in) { return (true_lanes(p) & in) == in; });
  return with_integer(op.type, [&]<class T>(T) { return reduce_or_match<T>(op); });
}

/// Every lane's result is `value(block, active lanes)`.
template <class Value>
Handler broadcast(Value /*value*/) {
  return [](Warp& warp, const Instruction& instruction, Mask active) {
    const std::uint64_t value = to_bits(Value()(warp.block, active));
    warp.for_lanes(active, [&](std::uint32_t lane) { warp.operand(instruction, 0)[lane] = value; });
  };
}

/// A barrier for only some of a block's threads has one more operand, and is not known.
Handler block_barrier(Opcode& op, std::size_t operands) {
  for (const char* modifier : {"cta", "aligned"}) op.take(modifier);
  if (operands == 1 && op.take("sync")) return [](Warp&, const Instruction&, Mask) {};
  if (operands != 3 || !op.take("red")) return nullptr;
  if (op.take("popc")) return broadcast([](const Block& block, Mask) { return block.votes; });
  if (op.take("or")) return broadcast([](const Block& block, Mask) { return block.votes != 0; });
  if (op.take("and")) return broadcast([](const Block& block, Mask) { return block.votes == block.launch.threads; });
  return nullptr;
}

}  // namespace

Handler decode_collective(Opcode& opcode, Instruction& instruction) {
  if (opcode.name == "activemask") return broadcast([](const Block&, Mask active) { return active; });
  if ((opcode.name == "bar" || opcode.name == "barrier") && !opcode.text.starts_with("bar.warp")) {
    instruction.flow = Flow::block_sync;
    return block_barrier(opcode, instruction.rows.size());
  }
  if (!opcode.take("sync")) return nullptr;
  instruction.flow = Flow::warp_sync;
  return warp_collective(opcode);
}

}  // namespace tailbound::ptx
