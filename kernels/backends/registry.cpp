#include "kernels/backends/registry.hpp"

#include "kernels/backends/cpu/cpu_backend.hpp"
#include "kernels/backends/cuda/cuda_backend.hpp"
#include "kernels/backends/kokkos/kokkos_backend.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace tailbound::kernels {
namespace {

/// Why device `number` of a back end cannot be used; empty if it can.
std::string obstacle(const BackendEntry& entry, int number) {
  const std::vector<Device> devices = entry.devices();
  const auto device = std::ranges::find(devices, number, &Device::number);
  if (device != devices.end()) return device->usable ? "" : device->detail;
  if (!devices.front().usable) return devices.front().detail;
  return text_of("it has {}, numbered from 0", counted(static_cast<double>(devices.size()), "device"));
}

std::string chosen_name(const RunOptions& options) {
  std::vector<std::string> names{"auto"};
  for (const BackendEntry& entry : backend_entries()) names.push_back(entry.name);
  std::string name = choose("--backend", options.backend, names);
  if (name != "auto") return name;
  if (options.device != 0) return "cuda";
  return lower(options.simd) == "auto" ? "auto" : "cpu";
}

const BackendEntry& entry_of(const std::string& name) { return choose_entry("--backend", name, backend_entries()); }

}  // namespace

const std::vector<BackendEntry>& backend_entries() {
  static const std::vector<BackendEntry> entries{
      {"cpu", cpu_devices, open_cpu_backend},
#ifdef TAILBOUND_HAS_CUDA
      {"cuda", cuda_devices, open_cuda_backend},
#else
      {"cuda",
       [] {
         return std::vector<Device>{{"cuda", 0, false, false, "not built in; it needs the CUDA toolkit, 12 or later"}};
       },
       nullptr},
#endif
#ifdef TAILBOUND_HAS_KOKKOS
      {"kokkos", kokkos_devices, open_kokkos_backend},
#else
      {"kokkos",
       [] {
         return std::vector<Device>{{"kokkos", 0, false, false, "not built in; it needs Kokkos, 3.4 or later"}};
       },
       nullptr},
#endif
  };
  return entries;
}

void check_backend(const RunOptions& options) {
  const std::string name = chosen_name(options);
  if (name == "auto") return;
  const std::string why = obstacle(entry_of(name), options.device);
  if (why.empty()) return;
  if (options.device == 0) refuse("--backend {} is not usable: {}", name, why);
  refuse("--device {} of the back end {} is not usable: {}", options.device, name, why);
}

std::unique_ptr<Backend> open_backend(const RunOptions& options) {
  check_backend(options);
  std::string name = chosen_name(options);
  if (name == "auto") name = obstacle(entry_of("cuda"), 0).empty() ? "cuda" : "cpu";
  return entry_of(name).open(options);
}

}  // namespace tailbound::kernels
