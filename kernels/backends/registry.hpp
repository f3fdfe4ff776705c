#pragma once

// Which back ends this build has, and how to open one by name.

#include <memory>
#include <string>
#include <vector>

#include "kernels/backends/backend.hpp"
#include "tailbound/run.hpp"

namespace tailbound::kernels {

struct BackendEntry {
  std::string name;
  /// Never empty: a back end without a device has one entry that says why.
  std::vector<Device> (*devices)();
  /// Takes options whose device is usable.
  std::unique_ptr<Backend> (*open)(const RunOptions& options);
};

[[nodiscard]] const std::vector<BackendEntry>& backend_entries();

/// Refuses a back end or device that was named and is not usable. Starts no GPU.
void check_backend(const RunOptions& options);

/// `auto` takes a GPU where one is usable, and else the CPU.
[[nodiscard]] std::unique_ptr<Backend> open_backend(const RunOptions& options);

}  // namespace tailbound::kernels
