#pragma once

// Decides where each job of a request runs. All back ends give the same bytes, so the choice may differ from job to
// job, and may be changed in the middle of one.

#include <memory>
#include <string>
#include <vector>

#include "kernels/backends/backend.hpp"
#include "tailbound/options.hpp"

namespace tailbound::kernels {

// What `auto` takes a GPU to need. They are assumed, not measured. An error costs some time, and changes no result.

/// To load the driver, make a context and run the start-up check.
inline constexpr double gpu_start_s = 0.5;
/// For a step within a kernel that waits on the one before: a few barriers and loads, however few the ranks.
inline constexpr double gpu_step_s = 1e-6;
/// For a kernel that waits on the one before.
inline constexpr double gpu_launch_s = 4e-6;

/// A rough estimate of one process's part in a job.
struct JobCost {
  double core_s = 0;
  int cores = 1;           ///< that could share it
  double gpu_floor_s = 0;  ///< for the steps that must run one after another, however wide the GPU
};

class Placement {
 public:
  /// Refuses options that name something unusable.
  explicit Placement(RunOptions options);
  /// Puts every job on this back end.
  explicit Placement(std::unique_ptr<Backend> backend);

  /// Chooses the back ends of the next job, and opens them if they are not open yet.
  void choose(const JobCost& cost);
  /// One for each device that takes part.
  [[nodiscard]] const std::vector<const Backend*>& chosen() const { return chosen_; }

  /// Calls `work()`. Under `auto`, a device that is too full for it leaves the job, and `work()` is called again.
  template <class Work>
  auto attempt(const Work& work) {
    for (;;) {
      try {
        return work();
      } catch (const DeviceUnavailable& error) {
        if (!automatic_) throw DeviceUnavailable(error.device(), with_advice(error.what()));
        leave_out(error);
      }
    }
  }

  /// The hardware of the chosen back ends, in words.
  [[nodiscard]] std::string hardware() const;
  /// Under `auto`, where the chosen job ran and why; otherwise empty.
  [[nodiscard]] std::string explanation() const;
  /// Why devices that were tried could not serve.
  [[nodiscard]] const std::vector<std::string>& setbacks() const { return setbacks_; }

 private:
  struct Opened {
    int device;
    std::unique_ptr<Backend> backend;
  };

  [[nodiscard]] static std::string with_advice(const std::string& trouble);
  void open_devices(const std::string& name);
  void choose_devices();
  void choose_cpu(std::string reason);
  void leave_out(const DeviceUnavailable& error);

  RunOptions options_;
  bool automatic_ = false;
  bool tried_devices_ = false;
  std::vector<Opened> devices_;
  std::unique_ptr<Backend> cpu_;  // under `auto`
  std::vector<const Backend*> chosen_;
  double forgone_s_ = 0;  // what a GPU would have saved on the jobs so far
  std::string no_gpu_;    // why none could be opened
  std::string reason_;
  std::vector<std::string> setbacks_;
};

}  // namespace tailbound::kernels
