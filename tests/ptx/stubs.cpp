// What the host code that nvcc generates calls, to register kernels and to launch them. The signatures are those of the
// toolkit's crt/host_runtime.h and crt/device_functions.h.

#include "tests/ptx/driver.hpp"

namespace {

/// What stands between <<< and >>>. They nest if an argument launches a kernel of its own.
struct Configuration {
  dim3 grid;
  dim3 block;
  std::size_t shared_bytes;
  cudaStream_t stream;
};

thread_local std::vector<Configuration> configurations;

}  // namespace

extern "C" {

// The PTX comes from `ptx_file`, since that in the fat binary is compressed.
void** __cudaRegisterFatBinary(void* /*binary*/) {
  static void* handle = nullptr;
  return &handle;
}
void __cudaRegisterFatBinaryEnd(void** /*handle*/) {}
void __cudaUnregisterFatBinary(void** /*handle*/) {}
char __cudaInitModule(void** /*handle*/) { return 1; }

// CUB's headers declare variables that no kernel uses. One that is used fails as an unknown operand.
void __cudaRegisterVar(void**, char*, char*, const char*, int, std::size_t, int, int) {}

void __cudaRegisterFunction(void**, const char* stub, char*, const char* name, int, uint3*, uint3*, dim3*, dim3*,
                            int*) {
  tailbound::ptx::call([&](tailbound::ptx::Driver& driver) { driver.kernel_names[stub] = name; });
}

unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, std::size_t shared_bytes, cudaStream_t stream) {
  configurations.push_back({grid, block, shared_bytes, stream});
  return 0;
}

cudaError_t __cudaPopCallConfiguration(dim3* grid, dim3* block, std::size_t* shared_bytes, void* stream) {
  const Configuration last = configurations.back();
  configurations.pop_back();
  *grid = last.grid;
  *block = last.block;
  *shared_bytes = last.shared_bytes;
  *static_cast<cudaStream_t*>(stream) = last.stream;
  return cudaSuccess;
}

// CUDA 12 launches by the address of the host stub.
cudaError_t cudaLaunchKernel(const void* func, dim3 gridDim, dim3 blockDim, void** args, std::size_t sharedMem,
                             cudaStream_t stream) {
  return tailbound::ptx::call(
      [&](tailbound::ptx::Driver& driver) { driver.launch(func, gridDim, blockDim, args, sharedMem, stream); });
}

// CUDA 13 first asks for a handle. Here that is the same address.
cudaError_t __cudaGetKernel(const void** handle, const void* stub) {
  *handle = stub;
  return cudaSuccess;
}

cudaError_t __cudaLaunchKernel(const void* handle, dim3 grid, dim3 block, void** arguments, std::size_t shared_bytes,
                               cudaStream_t stream) {
  return cudaLaunchKernel(handle, grid, block, arguments, shared_bytes, stream);
}

}  // extern "C"
