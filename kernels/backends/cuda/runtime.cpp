#include "kernels/backends/cuda/runtime.hpp"

#include <cuda_runtime_api.h>
#include <nvtx3/nvToolsExt.h>

#include "support/format.hpp"
#include "support/memory.hpp"

namespace tailbound::kernels::cuda {
namespace {

void check(cudaError_t status, const char* doing) {
  if (status != cudaSuccess) {
    throw RunError(text_of("CUDA failed in {}: {} ({})", doing, cudaGetErrorString(status), cudaGetErrorName(status)));
  }
}

nvtxDomainHandle_t domain() {
  static auto* const handle = nvtxDomainCreateA("tailbound");
  return handle;
}

}  // namespace

void use_device(int device) { check(cudaSetDevice(device), "cudaSetDevice"); }

void check_launch(const char* kernel) { check(cudaGetLastError(), kernel); }

void copy(void* to, const void* from, std::size_t bytes) {
  check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, cudaStreamPerThread), "cudaMemcpyAsync");
  check(cudaStreamSynchronize(cudaStreamPerThread), "a kernel or a copy");
}

void require_device_memory(const char* what, double bytes) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "cudaMemGetInfo");
  require_memory(text_of("{} on the GPU", what), bytes, static_cast<double>(free));
}

Range::Range(const char* name) {
  nvtxEventAttributes_t event{};
  event.version = NVTX_VERSION;
  event.size = sizeof event;
  event.messageType = NVTX_MESSAGE_TYPE_ASCII;
  event.message.ascii = name;
  nvtxDomainRangePushEx(domain(), &event);
}

Range::~Range() { nvtxDomainRangePop(domain()); }

}  // namespace tailbound::kernels::cuda
