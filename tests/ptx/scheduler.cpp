// Runs the blocks of a launch one by one, and the warps of a block from barrier to barrier.
//
// Lanes that branch apart become separate paths. The path with the lowest program counter runs first, and paths merge
// where they meet, so lanes that leave a loop early wait behind it for the rest.

#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <string>

#include "tests/ptx/emulator.hpp"
#include "tests/ptx/warp.hpp"

namespace tailbound::ptx {
namespace {

struct Path {
  std::uint32_t pc = 0;
  Mask lanes = 0;
  /// At a barrier or a collective that other threads have yet to reach.
  bool waiting = false;
};

class WarpRunner {
 public:
  WarpRunner(const Kernel& kernel, const Warp& initial) : warp(initial), kernel_(kernel) {}

  void start() {
    const Launch& launch = warp.block.launch;
    for (const auto [row, value] : kernel_.presets) warp.rows[row].fill(value);
    for (std::uint32_t lane = 0; lane < warp_size; ++lane) {
      const Mask self = 1U << lane;
      const Mask below = self - 1;
      const std::array<std::uint32_t, special_registers.size()> values{
          warp.first_thread + lane, launch.threads, warp.block.index, launch.blocks, lane, self, below, below | self,
          ~(below | self),          ~below};
      for (std::size_t row = 0; row < values.size(); ++row) warp.rows[row][lane] = values[row];
    }
    warp.live = ~Mask{0} >> (warp_size - std::min(warp_size, launch.threads - warp.first_thread));
    paths = {{.lanes = warp.live}};
  }

  /// Returns when every lane has exited or is waiting.
  void advance() {
    while (true) {
      const auto first = std::ranges::find(paths, false, &Path::waiting);
      if (first == paths.end()) return;
      const Path path = *first;
      const auto ahead = paths.erase(first);
      follow(path, ahead == paths.end() ? kernel_.code.size() : ahead->pc);
    }
  }

  [[noreturn]] void report(const Fault& fault, std::uint32_t pc) const {
    std::string text = fault.what();
    if (fault.earlier_pc) text += " at " + kernel_.sources[*fault.earlier_pc];
    throw Fault("kernel " + kernel_.name + ", block " + std::to_string(warp.block.index) + ", thread " +
                std::to_string(warp.first_thread + warp.lane) + ", at " + kernel_.sources[pc] + ": " + text);
  }

  Warp warp;
  /// In order of program counter.
  std::vector<Path> paths;
  std::uint64_t executed = 0;

 private:
  void add(const Path& path) {
    if (path.lanes == 0) return;
    const auto at = std::ranges::lower_bound(paths, path.pc, {}, &Path::pc);
    if (at != paths.end() && at->pc == path.pc) {
      *at = {.pc = path.pc, .lanes = at->lanes | path.lanes};
    } else {
      paths.insert(at, path);
    }
  }

  /// Runs a path until it branches, waits, or catches up with the one at `next_path`.
  void follow(const Path& path, std::uint32_t next_path) {
    std::uint32_t pc = path.pc;
    try {
      for (; pc != next_path; ++pc) {
        const Instruction& instruction = kernel_.code[pc];
        if (must_wait(instruction, path.lanes)) return add({.pc = pc, .lanes = path.lanes, .waiting = true});
        Mask active = path.lanes;
        if (instruction.guarded) {
          const Mask holds = true_lanes(warp.rows[instruction.guard]);
          active &= instruction.guard_negated ? ~holds : holds;
        }
        ++executed;
        if (active == 0) continue;
        if (instruction.run == nullptr) return leave(instruction, active, path.lanes & ~active);
        instruction.run(warp, instruction, active);
      }
    } catch (const Fault& fault) {
      report(fault, pc);
    }
    add({.pc = pc, .lanes = path.lanes});
  }

  void leave(const Instruction& instruction, Mask leaving, Mask staying) {
    add({.pc = instruction.pc + 1, .lanes = staying});
    if (instruction.flow == Flow::branch) return add({.pc = instruction.target, .lanes = leaving});
    warp.live &= ~leaving;
    // A warp's collective does not wait for lanes that have exited.
    for (Path& path : paths) path.waiting = false;
  }

  bool must_wait(const Instruction& instruction, Mask present) {
    if (instruction.flow != Flow::warp_sync) return instruction.flow == Flow::block_sync;
    Mask needed = 0;
    warp.for_lanes(present, [&](std::uint32_t lane) {
      const auto mask = static_cast<Mask>(warp.rows[instruction.rows.back()][lane]);
      if (!has_lane(mask, lane)) throw Fault("the mask of a warp's collective leaves out the lane that executes it");
      needed |= mask;
    });
    return (needed & warp.live & ~present) != 0;
  }

  const Kernel& kernel_;
};

/// Lets the block through the barrier at which it waits. Returns false if all its threads have exited.
bool pass_barrier(const Kernel& kernel, Block& block, std::vector<WarpRunner>& runners) {
  const auto waiter = std::ranges::find_if(runners, [](const WarpRunner& runner) { return !runner.paths.empty(); });
  if (waiter == runners.end()) return false;
  const Instruction& barrier = kernel.code[waiter->paths[0].pc];
  std::uint32_t arrived = 0;
  block.votes = 0;
  for (const WarpRunner& runner : runners) {
    if (runner.paths.empty() || runner.paths[0].pc != barrier.pc) continue;
    arrived += std::popcount(runner.paths[0].lanes);
    block.votes += std::popcount(true_lanes(runner.warp.rows[barrier.rows.back()]) & runner.warp.live);
  }
  if (barrier.flow != Flow::block_sync || arrived != block.launch.threads) {
    waiter->warp.lane = std::countr_zero(waiter->paths[0].lanes);
    waiter->report(Fault("divergent barrier: it waits for threads that have exited or wait elsewhere"), barrier.pc);
  }
  block.gpu.clock.pass_barrier();
  for (WarpRunner& runner : runners) {
    barrier.run(runner.warp, barrier, runner.warp.live);
    runner.paths = {{.pc = barrier.pc + 1, .lanes = runner.warp.live}};
    ++runner.executed;
  }
  return true;
}

Block make_block(const Kernel& kernel, const Launch& launch, Gpu& gpu, Heap& heap) {
  Block block{.launch = launch, .gpu = gpu, .heap = heap};
  for (std::size_t i = 0; i < kernel.parameters.size(); ++i) {
    const auto [offset, bytes] = kernel.parameters[i];
    block.parameters.resize(offset + bytes);
    std::memcpy(&block.parameters[offset], launch.arguments[i], bytes);
  }
  block.shared.emplace_back("dynamic shared memory", launch.dynamic_shared_bytes);
  for (const std::size_t bytes : kernel.shared_bytes) block.shared.emplace_back("shared memory", bytes);
  return block;
}

std::vector<std::uint32_t> scrambled(std::uint32_t count, std::minstd_rand& random) {
  std::vector<std::uint32_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, random);
  return order;
}

}  // namespace

std::uint64_t run(const Kernel& kernel, const Launch& launch, Gpu& gpu, Heap& heap) {
  Block block = make_block(kernel, launch, gpu, heap);
  const std::uint32_t warps = (launch.threads + warp_size - 1) / warp_size;
  // Without a barrier each warp ends before the next starts, so one register file serves all and stays in the cache.
  const bool has_barrier = std::ranges::count(kernel.code, Flow::block_sync, &Instruction::flow) != 0;
  const std::size_t stride = has_barrier ? kernel.rows : 0;
  gpu.registers.resize(std::max(gpu.registers.size(), (warps - 1) * stride + kernel.rows));
  std::vector<WarpRunner> runners;
  runners.reserve(warps);
  for (std::uint32_t i = 0; i < warps; ++i) {
    runners.emplace_back(kernel,
                         Warp{.block = block, .rows = &gpu.registers[i * stride], .first_thread = i * warp_size});
  }

  gpu.clock.start_launch();
  std::minstd_rand random(gpu.clock.now);
  for (const std::uint32_t index : scrambled(launch.blocks, random)) {
    block.index = index;
    gpu.clock.start_block();
    for (Region& variable : block.shared) variable.forget();
    for (const std::uint32_t i : scrambled(warps, random)) {
      runners[i].start();
      runners[i].advance();
    }
    while (pass_barrier(kernel, block, runners)) {
      for (const std::uint32_t i : scrambled(warps, random)) runners[i].advance();
    }
  }
  std::uint64_t executed = 0;
  for (const WarpRunner& runner : runners) executed += runner.executed;
  return executed;
}

}  // namespace tailbound::ptx
