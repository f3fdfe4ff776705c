#include "kernels/backends/kokkos/kokkos_backend.hpp"

#include <cstdlib>

#include "kernels/backends/executor_backend.hpp"
#include "kernels/backends/kokkos/executor.hpp"
#include "support/format.hpp"

namespace tailbound::kernels {
namespace {

std::string description() {
  return text_of("Kokkos {}.{}, execution space {}", KOKKOS_VERSION / 10000, KOKKOS_VERSION / 100 % 100,
                 kokkos::Space::name());
}

/// Kokkos starts once a process. A program that started it itself also ends it.
void start_kokkos(int threads) {
  if (Kokkos::is_initialized()) return;
#if KOKKOS_VERSION >= 30700
  Kokkos::InitializationSettings settings;
  if (threads > 0) settings.set_num_threads(threads);
  settings.set_disable_warnings(true);
#else
  Kokkos::InitArguments settings;
  if (threads > 0) settings.num_threads = threads;
  settings.disable_warnings = true;
#endif
  Kokkos::initialize(settings);
  std::atexit([] { Kokkos::finalize(); });
}

}  // namespace

std::vector<Device> kokkos_devices() { return {{.backend = "kokkos", .detail = description()}}; }

std::unique_ptr<Backend> open_kokkos_backend(const RunOptions& options) {
  start_kokkos(options.threads);
  return std::make_unique<ExecutorBackend<kokkos::Executor>>(
      kokkos::Executor(),
      ExecutorTraits{.name = "kokkos", .hardware = description(), .uses_host_memory = kokkos::on_host});
}

}  // namespace tailbound::kernels
