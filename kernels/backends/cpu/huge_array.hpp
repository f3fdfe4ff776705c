#pragma once

#include <sys/mman.h>

#include <cstdlib>
#include <memory>
#include <new>

#include "kernels/portable/portable.hpp"

namespace tailbound::kernels::cpu {

/// An array that is not initialised, on huge pages where it is large and the system grants them: scattered reads of
/// rows would otherwise miss the TLB.
template <class T>
class HugeArray {
 public:
  explicit HugeArray(std::size_t size) {
    constexpr std::size_t huge_page = std::size_t{2} << 20;
    const std::size_t alignment = size * sizeof(T) >= huge_page / 2 ? huge_page : 128;
    const std::size_t bytes = groups_of(larger<std::size_t>(size, 1) * sizeof(T), alignment) * alignment;
    memory_.reset(static_cast<T*>(std::aligned_alloc(alignment, bytes)));
    if (!memory_) throw std::bad_alloc();
#ifdef MADV_HUGEPAGE
    if (alignment == huge_page) madvise(memory_.get(), bytes, MADV_HUGEPAGE);
#endif
  }

  [[nodiscard]] T* data() const { return memory_.get(); }

 private:
  struct Free {
    void operator()(T* memory) const { std::free(memory); }
  };
  std::unique_ptr<T, Free> memory_;
};

}  // namespace tailbound::kernels::cpu
