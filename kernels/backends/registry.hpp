#pragma once

// Which back ends this build has, and which of their devices a request's options ask for.

#include <memory>
#include <string>
#include <vector>

#include "kernels/backends/backend.hpp"
#include "tailbound/options.hpp"

namespace tailbound::kernels {

struct BackendEntry {
  std::string name;
  /// Never empty: a back end without a device has one entry that says why.
  std::vector<Device> (*devices)();
  /// Takes a device that is listed as usable, which may still turn out to be busy or full.
  std::unique_ptr<Backend> (*open)(const RunOptions& options, int device);
};

[[nodiscard]] const std::vector<BackendEntry>& backend_entries();
[[nodiscard]] const BackendEntry& backend_entry(const std::string& name);

/// The back end that the options ask for, or "auto". To name a SIMD target asks for cpu, and a later GPU for cuda.
[[nodiscard]] std::string asked_backend(const RunOptions& options);

/// The devices that the options give by number; none if they leave it open or ask for all.
[[nodiscard]] std::vector<int> named_devices(const RunOptions& options);

/// Whether the options leave a process one GPU, as they do unless they list devices or ask for all.
[[nodiscard]] bool takes_one_device(const RunOptions& options);

/// This process's share of the devices that are named, or else of those that are usable. If none is, the first.
[[nodiscard]] std::vector<Device> own_devices(const BackendEntry& entry, const RunOptions& options);

/// Refuses a back end or device that was named and is not usable. Starts no GPU.
void check_backend(const RunOptions& options);

}  // namespace tailbound::kernels
