#pragma once

// An emulator of PTX, so that the cuda back end is tested on machines without a GPU.
//
// It interprets what nvcc makes of the real kernels, a warp at a time, behind a stand-in for the CUDA runtime
// (runtime.cpp). Blocks, and warps between barriers, run in an order that is scrambled but the same in every run. An
// instruction that it does not know fails by name, as does floating-point arithmetic that ptxas would be free to fuse.
//
// Every access is checked: for bounds, lifetime, device and alignment; for reads of bytes that nothing wrote; for
// writes to what ld.global.nc reads; and for data races in shared and global memory (races.hpp). So are the shape of a
// launch, and that all the threads of a block reach each barrier.
//
// It cannot show speed, or a fault in ptxas, the driver or a card. Each call finishes before it returns, so a missing
// wait for a stream goes unseen. Memory is sequentially consistent, so relaxed atomics never give a stale value. A warp
// runs until it reaches a barrier, so one that spins on another's flag never ends. Local and constant memory,
// __device__ variables, calls, fences, textures and grids of more than one dimension are refused.
//
// The semantics are those of NVIDIA's "Parallel Thread Execution ISA".

#include <cstdint>
#include <vector>

#include "tests/ptx/memory.hpp"
#include "tests/ptx/program.hpp"

namespace tailbound::ptx {

/// What one card keeps from launch to launch.
struct Gpu {
  int number = 0;
  /// Its single-precision products are wrong in the last bit.
  bool faulty = false;
  Clock clock;
  /// Kept only so that each launch need not allocate them.
  std::vector<Lanes> registers;
};

struct Launch {
  std::uint32_t blocks = 0;
  std::uint32_t threads = 0;
  std::size_t dynamic_shared_bytes = 0;
  /// One pointer per parameter of the kernel.
  void** arguments = nullptr;
};

/// Runs a kernel to its end, and returns how many instructions its warps executed. Throws `Fault`.
std::uint64_t run(const Kernel& kernel, const Launch& launch, Gpu& gpu, Heap& heap);

/// The path of the PTX that this program runs. The build defines it.
extern const char* const ptx_file;

}  // namespace tailbound::ptx
