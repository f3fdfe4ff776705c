#include "tests/emulated_gpu.hpp"

#include <algorithm>
#include <sstream>

#include "support/base/strings.hpp"

namespace tailbound {
namespace {

#ifdef PTX_LIBRARY_FOLDER
constexpr std::string_view emulator_folder = PTX_LIBRARY_FOLDER;
constexpr std::string_view kernels_ptx = KERNELS_PTX;
#else
constexpr std::string_view kernels_ptx;
constexpr std::string_view emulator_folder;
#endif

}  // namespace

void EmulatedGpu::SetUp() {
  if (emulator_folder.empty()) GTEST_SKIP() << "built without CUDA";
}

std::string EmulatedGpu::ptx_file() { return std::string(kernels_ptx); }

std::uint64_t EmulatedGpu::Emulated::count(const std::string& kind) const {
  return std::ranges::count(events, kind, &Event::kind);
}

std::uint64_t EmulatedGpu::Emulated::bytes(const std::string& kind) const {
  std::uint64_t sum = 0;
  for (const Event& event : events) sum += event.kind == kind ? event.bytes : 0;
  return sum;
}

std::uint64_t EmulatedGpu::Emulated::widest(const std::string& kernel) const {
  std::uint64_t most = 0;
  for (const Event& event : events) most = std::max(most, event.name == kernel ? event.threads : 0);
  return most;
}

std::uint64_t EmulatedGpu::Emulated::launches(const std::string& kernel, int device) const {
  return std::ranges::count_if(events,
                               [&](const Event& event) { return event.name == kernel && event.device == device; });
}

EmulatedGpu::Emulated EmulatedGpu::emulate(const std::string& command) const {
  box.write("ptx.log", "");
  Emulated run{box.shell("export PTX_LOG=ptx.log LD_LIBRARY_PATH='" + std::string(emulator_folder) + "'; " + command)};
  std::istringstream log(box.read("ptx.log"));
  for (std::string line; std::getline(log, line);) {
    const auto fields = split(line, ',');
    const auto number = [&](std::size_t i) { return std::stoull(std::string(fields.at(i))); };
    run.events.push_back({.kind = std::string(fields.at(0)),
                          .device = static_cast<int>(number(1)),
                          .name = std::string(fields.at(2)),
                          .threads = number(3) * number(4),
                          .bytes = number(5),
                          .instructions = number(6)});
  }
  return run;
}

EmulatedGpu::Emulated EmulatedGpu::on_cuda(const std::string& arguments, const std::string& machine) const {
  Emulated run = emulate(machine + " tailbound " + arguments + " --backend cuda");
  EXPECT_EQ(run.status, 0) << arguments << ": " << run.err;
  return run;
}

std::string EmulatedGpu::cpu_rows(const std::string& arguments) const {
  SCOPED_TRACE(arguments);
  return box.shell("tailbound " + arguments + " --backend cpu").rows();
}

}  // namespace tailbound
