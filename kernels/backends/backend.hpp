#pragma once

// The one seam to hardware. A back end makes workers, each of which belongs to one thread and keeps its own buffers.
// All back ends return the same bits.

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "kernels/clocks/clock_model.hpp"
#include "kernels/sweep/sweep_graph.hpp"

namespace tailbound::kernels {

class Sampler {
 public:
  virtual ~Sampler() = default;
  /// Writes `step_time` of the steps [first, first + count).
  virtual void sample(std::uint64_t first, std::size_t count, float* times) = 0;
};

class Clocks {
 public:
  virtual ~Clocks() = default;
  /// Sets the clocks of these replicas to 0, and forgets any others.
  virtual void start(Replicas replicas) = 0;
  /// Writes how far each of the next steps moves the latest clock: `growth[replica * steps + step]`.
  virtual void advance(std::uint32_t steps, float* growth) = 0;
  /// Every clock, replica by replica.
  [[nodiscard]] virtual std::vector<float> read() = 0;
};

class Sweeper {
 public:
  virtual ~Sweeper() = default;
  /// Entry d - 1 is the weight of the vertices at distance d from a source, added over the sources.
  /// It may end in zeros.
  [[nodiscard]] virtual std::vector<std::uint64_t> sweep(Batch batch) = 0;
};

/// How a back end likes to be fed. It changes the speed alone.
struct Appetite {
  int sampler_threads = 1;
  int sweeper_threads = 1;  ///< for clocks too
  std::uint64_t draws_at_once = 1;
  std::uint64_t steps_at_once = 1;
  std::uint64_t clocks_at_once = 1;  ///< over the replicas that run side by side
};

class Backend {
 public:
  virtual ~Backend() = default;

  [[nodiscard]] virtual std::string name() const = 0;
  [[nodiscard]] virtual std::string hardware() const = 0;
  [[nodiscard]] virtual Appetite appetite() const = 0;
  /// The host memory that one sweeper takes.
  [[nodiscard]] virtual double sweeper_bytes(const SweepGraph& graph) const = 0;

  /// The argument outlives the worker.
  [[nodiscard]] virtual std::unique_ptr<Sampler> sampler(const StepArrays& arrays) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Clocks> clocks(const StepArrays& arrays, const SyncRule& rule) const = 0;
  [[nodiscard]] virtual std::unique_ptr<Sweeper> sweeper(const SweepGraph& graph) const = 0;
};

/// One device of one back end, usable or not.
struct Device {
  std::string backend;
  int number = 0;
  bool built_in = true;
  bool usable = true;
  std::string detail;  ///< what it is, or why it is not usable
};

}  // namespace tailbound::kernels
