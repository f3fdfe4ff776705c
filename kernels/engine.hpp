#pragma once

#include <memory>
#include <optional>
#include <string>

#include "kernels/backends/backend.hpp"
#include "kernels/backends/cpu/simd.hpp"
#include "support/journal.hpp"
#include "support/stopwatch.hpp"
#include "tailbound/run.hpp"

namespace tailbound::kernels {

/// A stretch of kernel work, for the progress line and the run record.
struct Job {
  std::string task;
  ChunkPlan plan;
  double amount = 0;
  std::string unit;
  /// Of whatever it read from files, so that a checkpoint is not used with other ones. May be null.
  std::function<std::uint32_t()> fingerprint;
};

/// What one request computes with: its options, a back end that opens on first use (so that a formula never waits for a
/// GPU to start), and the account of the work done.
class Engine {
 public:
  /// Refuses options that name something unusable. `arguments` names a request that can have a checkpoint.
  explicit Engine(RunOptions options, const std::string& arguments = "");
  Engine(RunOptions options, std::unique_ptr<Backend> backend);

  [[nodiscard]] std::uint64_t seed() const { return options_.seed; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] const Backend& backend();
  /// The host's vector loops, which tally what any back end draws.
  [[nodiscard]] const cpu::SimdKernels& simd() const { return simd_; }

  /// `run_chunks`, with progress and timing.
  template <class Tally, class Start>
  [[nodiscard]] Tally run(Job job, const Start& start) {
    job.plan.progress = [&](double share) { progress(job.task, share); };
    task_ = job.task;
    within_ = 0;
    const Stopwatch watch;
    Tally tally = journaled<Tally>(job, start);
    record(job, watch.elapsed_s());
    return tally;
  }

  /// The same for work that no back end does, a chunk at a time on every thread.
  template <class Tally, class Start>
  [[nodiscard]] Tally run_on_host(const std::string& task, std::uint64_t chunks, const Start& start) {
    return journaled<Tally>(
        {task, {.chunks = chunks, .workers = threads_, .progress = [&](double share) { progress(task, share); }}},
        start);
  }

  /// Replaces the tables of the next job with those that every process and every life of the run is to use.
  void agree(StepArrays& arrays);
  /// Saves and throws, if the run has been asked to stop. Not for use inside a job.
  void heed_stop();

  /// Says that what follows is one of the request's rows, so that progress is that of the whole.
  void start_part(std::size_t part, std::size_t parts);
  void progress(const std::string& task, double share) const;

  /// For long chunks: any worker tells of a further share of the running job that it has done. Throws `Abandoned` if
  /// the run is to stop.
  void within_chunk(double share);

  /// Enters the work done into `report`, and says what `auto` chose, or that a named back end had nothing to do and
  /// that `forcing_flag` would change that.
  void account(Report& report, const std::string& forcing_flag);

 private:
  /// A `Tally` has `transfer` as well.
  template <class Tally, class Start>
  Tally journaled(const Job& job, const Start& start) {
    if (!journal_) return run_chunks<Tally>(job.plan, start);
    const auto work = [&](ChunkPlan& part) {
      auto tally = run_chunks<Tally>(part, start, &part.ranges);
      return saved(tally);
    };
    const auto merge = [](const std::string& first, const std::string& second) {
      auto sum = loaded<Tally>(first);
      sum.merge(loaded<Tally>(second));
      return saved(sum);
    };
    return loaded<Tally>(journal_->run(job.plan, job.fingerprint ? job.fingerprint() : 0, work, merge));
  }
  void record(const Job& job, double seconds);

  RunOptions options_;
  int threads_;
  const cpu::SimdKernels& simd_;
  std::unique_ptr<Backend> backend_;
  std::optional<Journal> journal_;  // with a checkpoint or several processes
  Work work_;
  double part_ = 0;
  double parts_ = 1;
  std::string task_;
  double within_ = 0;
};

}  // namespace tailbound::kernels
