#pragma once

// The GPU-shaped loops (executor_sampler, executor_clocks and executor_sweeper) are written once, over an executor. One
// executor belongs to one thread, runs its calls in order, and has:
//
//   Buffer<T>                             device memory, with data(); constructed from a size, and not initialised
//   Range                                 names a stretch of work for a profiler while it lives
//   require_memory(what, bytes)           refuses what the device cannot hold
//   upload(buffer, from, count)           copies to the start of a buffer
//   download(buffer, count, to)           copies from the start of one, and waits for it
//   for_each(count, f)                    calls f(i) for each i, in any order
//   sum(count, f, total)                  adds the f(i) into *total, a 64-bit integer on the device
//   max_per_segment(segments, length, f)  calls f.finish(s, the largest f(s, i)) for each segment s
//   kth_per_segment(segments, length, k, f)  the same with the largest but k
//
// Counts are 32-bit, and each functor has a `label`, which is its kernel's name.

#include <memory>
#include <vector>

#include "kernels/portable/portable.hpp"

namespace tailbound::kernels {

/// Keeps device copies of host arrays for as long as it lives.
template <class Executor>
class Uploads {
 public:
  explicit Uploads(Executor& executor) : executor_(executor) {}

  template <class T>
  const T* operator()(const std::vector<T>& array) {
    if (array.empty()) return nullptr;
    auto buffer = std::make_shared<typename Executor::template Buffer<T>>(array.size());
    executor_.upload(*buffer, array.data(), array.size());
    buffers_.push_back(buffer);
    return buffer->data();
  }

 private:
  Executor& executor_;
  std::vector<std::shared_ptr<void>> buffers_;
};

/// A device buffer that grows on demand, losing what it held.
template <class Executor, class T>
class Scratch {
 public:
  using Buffer = typename Executor::template Buffer<T>;

  Buffer& at_least(std::size_t size) {
    if (!buffer_ || size > size_) {
      buffer_.reset();
      buffer_ = std::make_unique<Buffer>(size);
      size_ = size;
    }
    return *buffer_;
  }

 private:
  std::unique_ptr<Buffer> buffer_;
  std::size_t size_ = 0;
};

}  // namespace tailbound::kernels
