#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <typeindex>
#include <utility>
#include <vector>

#include "kernels/backends/placement.hpp"
#include "support/base/cancellation.hpp"
#include "support/base/stopwatch.hpp"
#include "support/base/warnings.hpp"
#include "support/runtime/journal.hpp"
#include "support/text/text_file.hpp"
#include "tailbound/options.hpp"

namespace tailbound::kernels {

/// What one worker on some back end takes.
struct WorkerNeeds {
  std::uint64_t chunks_at_once = 1;
  double host_bytes = 0;
};

/// A stretch of kernel work. Its chunks depend on the request alone, and never on a back end.
struct Job {
  std::string task;  ///< for the progress line
  std::uint64_t chunks = 0;
  std::function<WorkerNeeds(const Backend&)> needs;
  double core_s = 0;  ///< roughly, on one core; see `JobCost`
  double gpu_floor_s = 0;
  double amount = 0;  ///< in `unit`, for the run record
  std::string unit;
  std::function<Fingerprint()> fingerprint;  ///< may be null
  bool is_step = false;                      ///< of an iteration, which reports its own progress
};

/// A thread's or a device's part in a job. It lasts through all the job's waves.
template <class Tally>
struct Worker {
  std::function<void(ChunkRange, Tally&)> run;
  /// Hands over what `run` has kept to itself, as a GPU does. May be null.
  std::function<void(Tally&)> collect;
};

/// What a `Context` holds: its options, back ends that open on first use (so that a formula never waits for a GPU to
/// start), the warnings, and the account of the work done.
class Engine {
 public:
  /// Refuses options that name something unusable. `arguments` names a request that can have a checkpoint.
  explicit Engine(RunOptions options, const std::string& arguments = "");
  Engine(RunOptions options, std::unique_ptr<Backend> backend);

  [[nodiscard]] const RunOptions& options() const { return options_; }
  [[nodiscard]] std::uint64_t seed() const { return options_.seed; }
  [[nodiscard]] int threads() const { return threads_; }
  [[nodiscard]] Warnings& warnings() { return warnings_; }

  /// Every public function that can take long starts with this, and holds the result until it returns.
  [[nodiscard]] CancellationScope enter() const;
  void set_cancelled(bool cancelled) noexcept { cancelled_ = cancelled; }
  /// Whether the run is to stop.
  [[nodiscard]] const std::function<bool()>& stop() const { return stop_; }

  /// What `bytes` gives in the first process. All must call it.
  [[nodiscard]] std::string from_first(const std::function<std::string()>& bytes) const;
  /// Only the first process reads it, so that all have the same text and only one needs the file.
  [[nodiscard]] TextFile read(const InputFile& file, Digest digest = nullptr) const;

  /// The engine's one value of that type, in which a model keeps something costly from call to call.
  template <class T>
  [[nodiscard]] T& cache() {
    std::shared_ptr<void>& slot = caches_[typeid(T)];
    if (!slot) slot = std::make_shared<T>();
    return *static_cast<T*>(slot.get());
  }

  /// Runs a job on the back ends that suit it, with progress and timing. `start(backend)` makes a `Worker<Tally>`.
  template <class Tally, class Start>
  [[nodiscard]] Tally run(const Job& job, const Start& start) {
    begin(job);
    const Stopwatch watch;
    std::vector<Worker<Tally>> workers;
    auto tally = journaled<Tally>(
        job, [&](ChunkPlan& part) { return placement_.attempt([&] { return run_wave(job, part, start, workers); }); });
    record(job, workers.size(), watch.elapsed_s());
    return tally;
  }

  /// Calls `step()` until it returns false. A checkpoint keeps `state`, which has `transfer`, and not the jobs that the
  /// steps run. See `Journal::Iteration`.
  template <class State>
  void iterate(Fingerprint fingerprint, State& state, const std::function<bool()>& step) {
    if (!journal_) {
      while (step()) check_cancelled();
      return;
    }
    const CancellationScope suspended(nullptr);  // all the processes stop together, in a job
    journal_->iterate(fingerprint, {.load = [&](const std::string& text) { state = loaded<State>(text); },
                                    .save = [&] { return saved(state); },
                                    .step = step});
  }

  /// Returns `work(backend)`, for work that one thread does, or one device.
  template <class Work>
  [[nodiscard]] auto run_alone(const JobCost& cost, const Work& work) {
    placement_.choose(cost);
    return placement_.attempt([&] { return work(*placement_.chosen().front()); });
  }

  /// `run_chunks` for work that no back end does, a chunk at a time on every thread.
  template <class Tally, class Start>
  [[nodiscard]] Tally run_on_host(const std::string& task, std::uint64_t chunks, const Start& start,
                                  Fingerprint fingerprint = {}) {
    return journaled<Tally>({.task = task, .chunks = chunks, .fingerprint = [&] { return fingerprint; }},
                            [&](ChunkPlan& part) {
                              part.workers = threads_;
                              return run_chunks<Tally>(
                                  part, [&](int /*worker*/, Tally& tally) { return start(tally); }, &part.ranges);
                            });
  }

  /// Replaces the tables of the next job with those that every process and every life of the run is to use.
  void agree(StepArrays& arrays, const Fingerprint& fingerprint);
  /// For a run that was cancelled between jobs: saves any checkpoint, and throws `Cancelled` to say so.
  [[noreturn]] void save_and_stop();

  /// Says that what follows is one part of a series, so that progress is that of the whole.
  void start_part(std::size_t part, std::size_t parts);
  void progress(const std::string& task, double share);

  /// For long chunks: any worker tells of a further share of the running job that it has done. If the run is to stop,
  /// it throws `Abandoned` where there is a journal, and otherwise `Cancelled`.
  void within_chunk(double share);

  /// For a worker's one chunk that tallies nothing until its end: lets `check_cancelled` within it give the chunk up,
  /// where a journal would otherwise wait for it.
  void abandonable(const std::function<void()>& chunk) const;

  [[nodiscard]] const Work& work() const { return work_; }
  /// What `auto` chose and why, and the devices that could not serve.
  [[nodiscard]] std::vector<std::string> notes() const;
  /// Ends a request: saves its checkpoint, and gathers the notes of the other processes, which must all call it.
  void conclude();

 private:
  /// If it throws, nothing of the wave is kept and `part` is as it was, so it can be run again elsewhere.
  template <class Tally, class Start>
  Tally run_wave(const Job& job, ChunkPlan& part, const Start& start, std::vector<Worker<Tally>>& kept) {
    std::vector<Worker<Tally>> workers = std::exchange(kept, {});
    staff(job, part);
    workers.resize(part.workers);
    const auto start_worker = [&](int i, Tally& tally) {
      if (!workers[i].run) workers[i] = start(*placement_.chosen()[i % placement_.chosen().size()]);
      return [&run = workers[i].run, &tally](ChunkRange range) { run(range, tally); };
    };
    std::vector<ChunkRange> left;
    auto tally = run_chunks<Tally>(part, start_worker, &left);
    for (const Worker<Tally>& worker : workers) {
      if (worker.collect) worker.collect(tally);
    }
    part.ranges = std::move(left);
    kept = std::move(workers);
    return tally;
  }

  /// `wave(part)` returns the `Tally`, which has `transfer`, of the ranges that it does, and leaves the others in
  /// `part`.
  template <class Tally, class Wave>
  Tally journaled(const Job& job, const Wave& wave) {
    ChunkPlan plan{.chunks = job.chunks, .progress = [&](double share) {
                     if (!job.is_step) progress(job.task, share);
                   }};
    if (!journal_) return wave(plan);
    // The journal stops between waves, so that the work of a wave is kept.
    const CancellationScope suspended(nullptr);
    const auto work = [&](ChunkPlan& part) {
      Tally tally = wave(part);
      return saved(tally);
    };
    const auto merge = [](const std::string& first, const std::string& second) {
      auto sum = loaded<Tally>(first);
      sum.merge(loaded<Tally>(second));
      return saved(sum);
    };
    return loaded<Tally>(journal_->run(plan, job.fingerprint ? job.fingerprint() : Fingerprint(), work, merge));
  }

  void begin(const Job& job);
  /// Sets the workers and the chunks that each takes at once, for the back ends that are chosen.
  void staff(const Job& job, ChunkPlan& part) const;
  void record(const Job& job, std::size_t workers, double seconds);
  [[nodiscard]] std::string gather_setbacks() const;

  RunOptions options_;
  int threads_;
  Placement placement_;
  std::optional<Journal> journal_;  // with a checkpoint or several processes
  std::atomic<bool> cancelled_ = false;
  std::function<bool()> stop_ = [this] { return cancelled_ || (options_.stop && options_.stop()); };
  Warnings warnings_;
  std::map<std::type_index, std::shared_ptr<void>> caches_;
  Work work_;
  std::string setbacks_elsewhere_;
  std::vector<std::string> explanations_;
  double part_ = 0;
  double parts_ = 1;
  std::string task_;
  std::atomic<double> within_ = 0;
  std::atomic<bool> reporting_ = false;  // a thread is in the progress callback
};

}  // namespace tailbound::kernels
