#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "kernels/backends/executor.hpp"
#include "support/base/memory.hpp"

namespace tailbound::kernels {

/// One device's executor and memory. It outlives the workers, so that the next wave or row finds its buffers allocated
/// and its arrays uploaded. A buffer's name is a literal phrase that a message about memory can use.
template <class Executor>
class Workspace {
 public:
  Workspace(Executor executor, ExecutorTraits traits) : executor_(std::move(executor)), traits_(std::move(traits)) {}

  [[nodiscard]] Executor& executor() { return executor_; }
  [[nodiscard]] const ExecutorTraits& traits() const { return traits_; }

  /// Room for `count` items. It keeps its address and contents unless it has to grow.
  template <class T>
  [[nodiscard]] T* buffer(const char* name, std::size_t count) {
    return static_cast<T*>(slot(name, count * sizeof(T)).memory.get());
  }

  /// A device copy of `array`, which is uploaded only if the last array of that name was another.
  template <class T>
  [[nodiscard]] const T* uploaded(const char* name, const std::vector<T>& array) {
    const std::string_view bytes(reinterpret_cast<const char*>(array.data()), array.size() * sizeof(T));
    if (bytes.empty()) return nullptr;
    Slot& copy = slot(name, bytes.size());
    const std::pair contents(bytes.size(), std::hash<std::string_view>()(bytes));
    if (copy.contents != contents) executor_.upload(copy.memory.get(), bytes.data(), bytes.size());
    copy.contents = contents;
    return static_cast<const T*>(copy.memory.get());
  }

  template <class T>
  [[nodiscard]] std::vector<T> downloaded(const T* from, std::size_t count) {
    std::vector<T> array(count);
    executor_.download(array.data(), from, count * sizeof(T));
    return array;
  }

  template <class T>
  void clear(T* first, std::size_t count) {
    executor_.clear(first, count * sizeof(T));
  }

  /// Whether the tally's buffers are known to hold zeros.
  bool tally_is_empty = false;

 private:
  struct Slot {
    std::string_view name;
    std::shared_ptr<void> memory;
    std::size_t bytes = 0;
    std::optional<std::pair<std::size_t, std::size_t>> contents;  ///< the size and 64-bit hash of an upload
  };

  Slot& slot(const char* name, std::size_t bytes) {
    const auto known = std::find_if(slots_.begin(), slots_.end(), [&](const Slot& one) { return one.name == name; });
    Slot& found = known != slots_.end() ? *known : slots_.emplace_back();
    if (bytes <= found.bytes) return found;
    found = {name, nullptr, 0, std::nullopt};
    if (!traits_.is_gpu) {
      auto total = static_cast<double>(bytes);
      for (const Slot& other : slots_) total += static_cast<double>(other.bytes);
      require_memory(std::string("the work, with ") + name + ",", total);
    }
    found = {name, executor_.allocate(name, bytes), bytes, std::nullopt};
    return found;
  }

  Executor executor_;
  ExecutorTraits traits_;
  std::vector<Slot> slots_;  // a dozen; Debian's hipcc 5.2 crashes on a std::map
};

/// The model over the device's copies of its arrays.
template <class Executor, class Arrays>
[[nodiscard]] auto uploaded_model(Workspace<Executor>& workspace, const Arrays& arrays) {
  const typename Executor::Range range("upload_model");
  return arrays.placed([&](const char* name, const auto& array) { return workspace.uploaded(name, array); });
}

}  // namespace tailbound::kernels
