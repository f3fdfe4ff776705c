#include "tests/backends/every_backend.hpp"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "kernels/backends/executor_backend.hpp"
#include "kernels/backends/reference.hpp"
#include "kernels/backends/registry.hpp"
#include "tailbound/errors.hpp"

namespace tailbound {
namespace {

/// Takes work items in a scrambled order, and hands out buffers full of garbage.
class ShuffledExecutor {
 public:
  template <class T>
  class Buffer {
   public:
    explicit Buffer(std::size_t size) : items_(size) {
      std::memset(static_cast<void*>(data()), 0x5b, size * sizeof(T));
    }
    [[nodiscard]] T* data() const { return items_.data(); }

   private:
    mutable std::vector<T> items_;
  };

  struct Range {
    explicit Range(const char* /*name*/) {}
  };

  static void require_memory(const char* /*what*/, double /*bytes*/) {}

  template <class T>
  static void upload(Buffer<T>& buffer, const T* from, std::size_t count) {
    std::copy_n(from, count, buffer.data());
  }

  template <class T>
  static void download(const Buffer<T>& buffer, std::size_t count, T* to) {
    std::copy_n(buffer.data(), count, to);
  }

  /// Steps by a prime above any count, from a start that moves.
  template <class Functor>
  void for_each(std::uint32_t count, const Functor& functor) {
    const std::uint64_t start = calls_ += 7919;
    for (std::uint64_t i = 0; i < count; ++i) functor(static_cast<std::uint32_t>((start + i * 4294967311) % count));
  }

  template <class Functor>
  void sum(std::uint32_t count, const Functor& functor, std::uint64_t* total) {
    for_each(count, [&](std::uint32_t i) { *total += functor(i); });
  }

  template <class Functor>
  void max_per_segment(std::uint32_t segments, std::uint32_t length, const Functor& functor) {
    for_each(segments, [&](std::uint32_t segment) {
      float largest = kernels::no_time;
      for_each(length, [&](std::uint32_t i) { largest = std::max(largest, functor(segment, i)); });
      functor.finish(segment, largest);
    });
  }

  template <class Functor>
  void kth_per_segment(std::uint32_t segments, std::uint32_t length, std::uint32_t k, const Functor& functor) {
    for_each(segments, [&](std::uint32_t segment) {
      std::vector<float> values;
      for_each(length, [&](std::uint32_t i) { values.push_back(functor(segment, i)); });
      std::ranges::sort(values);
      functor.finish(segment, values[length - 1 - k]);
    });
  }

 private:
  std::uint64_t calls_ = 0;
};

std::vector<std::string> backend_names() {
  std::vector<std::string> names{"cuda", "kokkos", "shuffled"};
  for (const auto& simd : kernels::cpu::simd_targets()) names.push_back(std::string("cpu_") + simd.target);
  return names;
}

RunOptions options_of(const std::string& name, int threads) {
  if (name.starts_with("cpu_")) return {.backend = "cpu", .simd = name.substr(4), .threads = threads};
  return {.backend = name == "shuffled" ? "cpu" : name, .threads = threads};
}

}  // namespace

void EveryBackend::SetUp() {
  try {
    kernels::check_backend(options_of(GetParam(), 1));
  } catch (const InputError& error) {
    GTEST_SKIP() << error.what();
  }
}

kernels::Engine EveryBackend::engine(int threads) {
  const RunOptions options = options_of(GetParam(), threads);
  if (GetParam() != "shuffled") return kernels::Engine(options);
  return {options, std::make_unique<kernels::ExecutorBackend<ShuffledExecutor>>(ShuffledExecutor(),
                                                                                kernels::ExecutorTraits{"shuffled"})};
}

kernels::Engine EveryBackend::reference() { return {{}, kernels::make_reference_backend()}; }

INSTANTIATE_TEST_SUITE_P(On, EveryBackend, testing::ValuesIn(backend_names()),
                         [](const auto& test) { return test.param; });

}  // namespace tailbound
