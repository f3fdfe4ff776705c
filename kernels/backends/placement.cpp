#include "kernels/backends/placement.hpp"

#include <utility>

#include "kernels/backends/registry.hpp"
#include "kernels/backends/startup_check.hpp"
#include "support/base/format.hpp"
#include "support/base/strings.hpp"

namespace tailbound::kernels {
namespace {

std::unique_ptr<Backend> open_checked(const BackendEntry& entry, const RunOptions& options, int device) {
  std::unique_ptr<Backend> backend = entry.open(options, device);
  const std::string mismatch = backend->is_gpu() ? startup_mismatch(*backend) : "";
  if (!mismatch.empty()) {
    throw RunError(text_of("GPU {} failed its start-up check: {} differs from the host's; `backend=cpu` avoids it",
                           device, mismatch));
  }
  return backend;
}

}  // namespace

Placement::Placement(RunOptions options) : options_(std::move(options)), automatic_(asked_backend(options_) == "auto") {
  check_backend(options_);
}

Placement::Placement(std::unique_ptr<Backend> backend) : tried_devices_(true) {
  devices_.push_back({0, std::move(backend)});
}

std::string Placement::with_advice(const std::string& trouble) {
  return text_of("{}; name another with `device`, or leave out `backend` and `device` to fall back to the CPU",
                 trouble);
}

void Placement::open_devices(const std::string& name) {
  if (std::exchange(tried_devices_, true)) return;
  const BackendEntry& entry = backend_entry(name);
  const bool named = !named_devices(options_).empty();
  const std::vector<Device> own = own_devices(entry, options_);
  for (const Device& device : entry.devices()) {
    if (!device.usable && own.front().usable && !named)
      setbacks_.push_back(text_of("GPU {} is not usable: {}", device.number, device.detail));
  }
  for (const Device& device : own) {
    if (!device.usable) {
      no_gpu_ = "cuda is not usable: " + device.detail;
      continue;
    }
    try {
      devices_.push_back({device.number, open_checked(entry, options_, device.number)});
      if (takes_one_device(options_)) return;
    } catch (const DeviceUnavailable& error) {
      if (named && !automatic_) throw DeviceUnavailable(error.device(), with_advice(error.what()));
      setbacks_.emplace_back(error.what());
      no_gpu_ = "no GPU was available";
    }
  }
}

void Placement::choose(const JobCost& cost) {
  if (!automatic_) {
    try {
      open_devices(asked_backend(options_));
      if (devices_.empty()) throw RunError(with_advice(join(std::exchange(setbacks_, {}), "; ")));
    } catch (const std::exception&) {
      tried_devices_ = false;
      devices_.clear();
      throw;
    }
    return choose_devices();
  }
  // Like renting before buying: many small rows stay on the CPU until they have lost what the start would cost.
  const double saved_s = cost.core_s / cost.cores - cost.gpu_floor_s;
  forgone_s_ += std::max(saved_s, 0.0);
  if (saved_s <= 0 && cost.gpu_floor_s >= gpu_start_s)
    return choose_cpu("the work is many small steps that wait for each other, which a GPU takes no faster");
  if (saved_s <= 0 || forgone_s_ < gpu_start_s) return choose_cpu("the work takes less time than starting a GPU");
  open_devices("cuda");
  if (devices_.empty()) return choose_cpu(no_gpu_);
  reason_ = "the work repays starting a GPU";
  choose_devices();
}

void Placement::choose_devices() {
  chosen_.clear();
  for (const Opened& opened : devices_) chosen_.push_back(opened.backend.get());
}

void Placement::choose_cpu(std::string reason) {
  if (!cpu_) cpu_ = backend_entry("cpu").open(options_, 0);
  chosen_ = {cpu_.get()};
  reason_ = std::move(reason);
}

void Placement::leave_out(const DeviceUnavailable& error) {
  add_once(setbacks_, error.what());
  std::erase(chosen_, std::ranges::find(devices_, error.device(), &Opened::device)->backend.get());
  if (chosen_.empty()) choose_cpu("no GPU had room for the work");
}

std::string Placement::hardware() const {
  std::vector<std::string> kinds;
  for (const Backend* backend : chosen_) add_once(kinds, backend->hardware());
  return (chosen_.size() > 1 ? text_of("{} GPUs: ", chosen_.size()) : "") + join(kinds, "; ");
}

std::string Placement::explanation() const {
  if (lower(options_.backend) != "auto") return "";
  const std::string where = text_of("ran on the back end {} ({})", chosen_.front()->name(), hardware());
  return reason_.empty() ? where : text_of("{}, because {}", where, reason_);
}

}  // namespace tailbound::kernels
