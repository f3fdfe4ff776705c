#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "tailbound/cluster.hpp"
#include "tailbound/errors.hpp"
#include "tailbound/table.hpp"

namespace tailbound {

/// Where and how a request runs. Only `seed` changes a result.
struct RunOptions {
  std::string backend = "auto";  ///< auto, cpu, cuda or kokkos
  std::string simd = "auto";     ///< forces one of the cpu back end's targets, which `devices()` lists
  int device = 0;                ///< which GPU
  int threads = 0;               ///< 0 takes every core that the process may use
  std::uint64_t seed = 1;
  /// Hears what is running and the share of it that is done. Called from one thread at a time.
  std::function<void(const std::string& task, double share)> progress;
  /// For `barrier` and `distances`: a file that the same request goes on from. It is kept when the run ends.
  std::string checkpoint;
  /// Asked often, from any thread, in a run with a checkpoint. Once it says yes, the run saves and throws `RunError`.
  std::function<bool()> stop;
  std::shared_ptr<Cluster> cluster;  ///< null for one process
  std::vector<int> devices;          ///< GPUs that share the work, in place of `device`
  bool all_devices = false;          ///< takes every GPU that is usable
  /// This process's place among those on its machine, which deal out the GPUs between them.
  int local_rank = 0;
  int local_size = 1;
};

/// What the kernels did for a report. It varies from run to run, so it is kept apart from the rows.
struct Work {
  std::string backend;  ///< empty when formulas gave every answer
  std::string hardware;
  int threads = 0;
  double kernel_s = 0;
  double amount = 0;  ///< in `unit`
  std::string unit;   ///< "draws" or "pairs"
};

/// What a request such as --links-out asked to have written. The command line writes it; a library call only returns
/// it.
struct OutputFile {
  std::string path;
  std::string bytes;
};

struct Report {
  Table table;
  std::vector<std::string> warnings;  ///< reasons to doubt a row, and whatever was dropped or assumed
  std::vector<std::string> notes;     ///< choices made for the user, such as the back end
  Work work;
  std::vector<OutputFile> files;
  Table detail;  ///< the points behind a row of `calibrate`, for its plot

  /// Adds the other report's rows, messages and work to these.
  void append(const Report& other);
};

[[nodiscard]] std::string version();

}  // namespace tailbound
