#pragma once

// The executor of kernels/backends/executor.hpp on CUDA.

#include <thrust/device_free.h>
#include <thrust/device_malloc.h>
#include <thrust/device_ptr.h>

#include <cub/block/block_reduce.cuh>

#include "kernels/backends/cuda/runtime.hpp"
#include "kernels/backends/cuda/tuning.hpp"
#include "kernels/clocks/clock_model.hpp"

namespace tailbound::kernels::cuda {

// The bodies of the four shapes of kernel.

template <class Functor>
__device__ void each_item(const Functor& functor, std::uint32_t count) {
  const std::uint32_t i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) functor(i);
}

template <class Functor>
__device__ void sum_items(const Functor& functor, std::uint32_t count, std::uint64_t* total) {
  using Reduce = cub::BlockReduce<unsigned long long, tuning::block_threads>;
  __shared__ typename Reduce::TempStorage shared;
  unsigned long long sum = 0;
  for (std::uint32_t i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x)
    sum += functor(i);
  sum = Reduce(shared).Sum(sum);
  if (threadIdx.x == 0 && sum != 0) atomicAdd(reinterpret_cast<unsigned long long*>(total), sum);
}

struct Larger {
  __device__ float operator()(float a, float b) const { return larger(a, b); }
};

template <class Functor>
__device__ void max_of_segment(const Functor& functor, std::uint32_t length) {
  using Reduce = cub::BlockReduce<float, tuning::segment_threads>;
  __shared__ typename Reduce::TempStorage shared;
  float largest = no_time;
  for (std::uint32_t i = threadIdx.x; i < length; i += blockDim.x) largest = larger(largest, functor(blockIdx.x, i));
  largest = Reduce(shared).Reduce(largest, Larger());
  if (threadIdx.x == 0) functor.finish(blockIdx.x, largest);
}

/// Counts, over a block, the items of its segment that reach a key. Every thread gets the count.
template <class Functor>
struct CountAtLeast {
  using Reduce = cub::BlockReduce<std::uint32_t, tuning::block_threads>;
  const Functor& functor;
  std::uint32_t length;

  __device__ std::uint32_t operator()(std::uint32_t key) const {
    __shared__ typename Reduce::TempStorage shared;
    __shared__ std::uint32_t total;
    std::uint32_t count = 0;
    for (std::uint32_t i = threadIdx.x; i < length; i += blockDim.x)
      count += ordered(functor(blockIdx.x, i)) >= key ? 1 : 0;
    count = Reduce(shared).Sum(count);
    if (threadIdx.x == 0) total = count;
    __syncthreads();
    count = total;
    __syncthreads();
    return count;
  }
};

template <class Functor>
__device__ void kth_of_segment(const Functor& functor, std::uint32_t length, std::uint32_t k) {
  const float value = kth_largest(k, CountAtLeast<Functor>{functor, length});
  if (threadIdx.x == 0) functor.finish(blockIdx.x, value);
}

/// `Kernel<Functor>::entry()` is the named kernel that runs a functor; kernels.cu has one for each.
template <class Functor>
struct Kernel;

class Executor {
 public:
  using Range = cuda::Range;

  /// Unlike a thrust::device_vector, it launches no kernel to fill itself, which would clutter a profile.
  template <class T>
  class Buffer {
   public:
    explicit Buffer(std::size_t size) : memory_(thrust::device_malloc<T>(size)) {}
    ~Buffer() {
      // Freeing fails only after a fault, which the copy that met it is already reporting.
      try {
        thrust::device_free(memory_);
      } catch (const std::exception&) {
      }
    }
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    [[nodiscard]] T* data() const { return thrust::raw_pointer_cast(memory_); }

   private:
    thrust::device_ptr<T> memory_;
  };

  /// The current device belongs to a thread, so each copy claims it for the thread that makes it.
  explicit Executor(int device) : device_(device) { use_device(device); }
  Executor(const Executor& other) : Executor(other.device_) {}

  void require_memory(const char* what, double bytes) const { require_device_memory(what, bytes); }

  template <class T>
  void upload(Buffer<T>& buffer, const T* from, std::size_t count) const {
    copy(buffer.data(), from, count * sizeof(T));
  }

  template <class T>
  void download(const Buffer<T>& buffer, std::size_t count, T* to) const {
    const Range range("download");
    copy(to, buffer.data(), count * sizeof(T));
  }

  template <class Functor>
  void for_each(std::uint32_t count, const Functor& functor) const {
    launch(groups_of(count, tuning::block_threads), tuning::block_threads, functor, count);
  }

  template <class Functor>
  void sum(std::uint32_t count, const Functor& functor, std::uint64_t* total) const {
    const std::uint32_t blocks = smaller(groups_of(count, tuning::block_threads), tuning::sum_blocks);
    launch(blocks, tuning::block_threads, functor, count, total);
  }

  template <class Functor>
  void max_per_segment(std::uint32_t segments, std::uint32_t length, const Functor& functor) const {
    launch(segments, tuning::segment_threads, functor, length);
  }

  template <class Functor>
  void kth_per_segment(std::uint32_t segments, std::uint32_t length, std::uint32_t k, const Functor& functor) const {
    launch(segments, tuning::block_threads, functor, length, k);
  }

 private:
  template <class Functor, class... Arguments>
  static void launch(std::uint32_t blocks, std::uint32_t threads, const Functor& functor, Arguments... arguments) {
    if (blocks == 0) return;
    const auto kernel = Kernel<Functor>::entry();
    kernel<<<blocks, threads, 0, cudaStreamPerThread>>>(functor, arguments...);
    check_launch(Functor::label);
  }

  int device_;
};

}  // namespace tailbound::kernels::cuda
