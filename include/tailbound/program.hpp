#pragma once

// The command line, for the `main` of `tailbound` and `tailbound-mpi`.

#include <memory>
#include <string>
#include <vector>

#include "tailbound/calibration.hpp"
#include "tailbound/cluster.hpp"
#include "tailbound/logs.hpp"

#pragma GCC visibility push(default)
namespace tailbound {

struct TimedGather {
  double point_to_point_s = 0;
  double collective_s = 0;
  double model_s = 0;  ///< with each message to the root priced at the ping-pong's time for its size
};

/// A cluster whose processes were started together, end together, and can time their machine. Every process makes the
/// same calls.
class Launch : public Cluster {
 public:
  /// Among the processes on this machine.
  [[nodiscard]] virtual int local_rank() const = 0;
  [[nodiscard]] virtual int local_size() const = 0;
  /// This process's share, from 0 to 1, of the cores that it may run on, where others may run on them too.
  [[nodiscard]] virtual double core_share() const = 0;

  struct Ending {
    int status;   ///< of the first process that failed, or 0
    bool speaks;  ///< whether that is this one
  };
  /// Every process calls it once, last. After one has failed, `combine` throws on the others.
  virtual Ending conclude(int own_status) = 0;

  /// The median time one way between the first process and the last.
  [[nodiscard]] virtual TimedSize time_ping_pong(int bytes, int repeats) = 0;
  /// Gathers uneven shares of `bytes`, with point-to-point messages and with the library's collective, and checks them.
  [[nodiscard]] virtual TimedGather time_gather(int bytes, int repeats) = 0;
  /// Every process's time for the same work, in each of `steps` steps. Only the first process gets the times.
  [[nodiscard]] virtual StepLog time_fixed_work(int steps, double work_s) = 0;
};

/// The whole of the program. Returns its exit status.
[[nodiscard]] int program_main(int argc, const char* const* argv, const std::shared_ptr<Launch>& launch = nullptr);

}  // namespace tailbound
#pragma GCC visibility pop
