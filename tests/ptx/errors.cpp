// How a call of the stand-in runtime fails, and CUDA's words for it.

#include <mutex>
#include <set>
#include <utility>

#include "tests/ptx/driver.hpp"
#include "tests/ptx/fault.hpp"

namespace tailbound::ptx {
namespace {

struct ErrorWords {
  cudaError_t status;
  const char* name;
  const char* text;
};

ErrorWords words_for(cudaError_t status) {
#define TAILBOUND_ERROR(code, text) \
  ErrorWords { code, #code, text }
  constexpr std::array known{
      TAILBOUND_ERROR(cudaSuccess, "no error"),
      TAILBOUND_ERROR(cudaErrorInvalidValue, "invalid argument"),
      TAILBOUND_ERROR(cudaErrorMemoryAllocation, "out of memory"),
      TAILBOUND_ERROR(cudaErrorInvalidConfiguration, "invalid configuration argument"),
      TAILBOUND_ERROR(cudaErrorInvalidMemcpyDirection, "invalid copy direction for memcpy"),
      TAILBOUND_ERROR(cudaErrorInsufficientDriver, "CUDA driver version is insufficient for CUDA runtime version"),
      TAILBOUND_ERROR(cudaErrorDevicesUnavailable, "CUDA-capable device(s) is/are busy or unavailable"),
      TAILBOUND_ERROR(cudaErrorInvalidDeviceFunction, "invalid device function"),
      TAILBOUND_ERROR(cudaErrorNoDevice, "no CUDA-capable device is detected"),
      TAILBOUND_ERROR(cudaErrorInvalidDevice, "invalid device ordinal"),
      TAILBOUND_ERROR(cudaErrorNoKernelImageForDevice, "no kernel image is available for execution on the device"),
      TAILBOUND_ERROR(cudaErrorInvalidResourceHandle, "invalid resource handle"),
      TAILBOUND_ERROR(cudaErrorLaunchOutOfResources, "too many resources requested for launch"),
      TAILBOUND_ERROR(cudaErrorLaunchFailure, "unspecified launch failure"),
      TAILBOUND_ERROR(cudaErrorNotSupported, "operation not supported")};
#undef TAILBOUND_ERROR
  for (const ErrorWords& words : known) {
    if (words.status == status) return words;
  }
  return {status, "unrecognized error code", "unrecognized error code"};
}

/// Never destroyed: nvcc's stubs call the runtime before `main` and after it, and an error's text must stay valid.
struct Process {
  std::mutex lock;
  Driver driver;
  std::set<std::string> error_texts;
};

/// The calling thread's last failure, with its detail.
thread_local ErrorWords last_failure{cudaSuccess, "cudaSuccess", "no error"};

cudaError_t fail_call(Process& process, cudaError_t status, const std::string& detail) {
  last_failure = words_for(status);
  if (!detail.empty())
    last_failure.text = process.error_texts.insert(last_failure.text + (": " + detail)).first->c_str();
  return host_thread().last_error = status;
}

}  // namespace

cudaError_t call(const std::function<void(Driver&)>& work) {
  static auto* const process = new Process;
  const std::scoped_lock guard(process->lock);
  try {
    work(process->driver);
    return cudaSuccess;
  } catch (const Refusal& refusal) {
    return fail_call(*process, refusal.status, refusal.detail);
  } catch (const Fault& fault) {
    return fail_call(*process, cudaErrorInvalidValue, fault.what());
  }
}

}  // namespace tailbound::ptx

namespace ptx = tailbound::ptx;

cudaError_t cudaGetLastError() { return std::exchange(ptx::host_thread().last_error, cudaSuccess); }

cudaError_t cudaPeekAtLastError() { return ptx::host_thread().last_error; }

const char* cudaGetErrorName(cudaError_t error) { return ptx::words_for(error).name; }

const char* cudaGetErrorString(cudaError_t error) {
  return error == ptx::last_failure.status ? ptx::last_failure.text : ptx::words_for(error).text;
}
