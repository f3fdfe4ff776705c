#include "kernels/engine.hpp"

#include <mutex>
#include <utility>

#include "kernels/backends/registry.hpp"
#include "kernels/barrier/step_archive.hpp"
#include "support/format.hpp"
#include "support/text.hpp"

namespace tailbound::kernels {

namespace {
std::recursive_mutex progress_mutex;
}  // namespace

Engine::Engine(RunOptions options, const std::string& arguments)
    : Engine(std::move(options), std::unique_ptr<Backend>()) {
  check_backend(options_);
  if (arguments.empty() && !options_.checkpoint.empty())
    refuse("--checkpoint {}: only barrier and distances keep one", options_.checkpoint);
  if (options_.cluster || !options_.checkpoint.empty())
    journal_.emplace(options_, text_of("{} --seed {}", arguments, options_.seed));
}

Engine::Engine(RunOptions options, std::unique_ptr<Backend> backend)
    : options_(std::move(options)),
      threads_(options_.threads == 0 ? available_threads() : options_.threads),
      simd_(cpu::simd_target(options_.simd)),
      backend_(std::move(backend)) {
  constexpr int most_threads = 1024;
  if (options_.threads < 0 || options_.threads > most_threads) {
    refuse("--threads: {} must be from 1 to {}", options_.threads, most_threads);
  }
}

const Backend& Engine::backend() {
  if (!backend_) backend_ = open_backend(options_);
  return *backend_;
}

void Engine::agree(StepArrays& arrays) {
  const std::string tables = journal_ ? journal_->agree([&] { return saved(arrays); }) : "";
  Archive archive(tables);
  if (!tables.empty()) archive(arrays);
}

void Engine::heed_stop() {
  if (journal_ && journal_->stopping()) journal_->stop();
}

void Engine::start_part(std::size_t part, std::size_t parts) {
  heed_stop();
  part_ = static_cast<double>(part);
  parts_ = static_cast<double>(parts);
  if (parts > 1) progress(text_of("row {} of {}", part + 1, parts), 0);
}

void Engine::progress(const std::string& task, double share) const {
  const std::lock_guard lock(progress_mutex);
  if (options_.progress)
    options_.progress(task, (part_ + std::min(within_ > 0 && task == task_ ? within_ : share, 1.0)) / parts_);
}

void Engine::within_chunk(double share) {
  const std::lock_guard lock(progress_mutex);
  if (journal_ && journal_->stopping()) throw Abandoned();
  within_ += share * (options_.cluster ? options_.cluster->size() : 1);
  progress(task_, 0);
}

void Engine::record(const Job& job, double seconds) {
  work_ = {.backend = backend().name(),
           .hardware = backend().hardware(),
           .threads = std::max(work_.threads, job.plan.workers),
           .kernel_s = work_.kernel_s + seconds,
           .amount = work_.amount + job.amount,
           .unit = job.unit};
}

void Engine::account(Report& report, const std::string& forcing_flag) {
  if (journal_) journal_->save();
  if (journal_ && journal_->resumed()) {
    report.notes.push_back("went on from the checkpoint " + options_.checkpoint);
    work_.amount = 0;  // some of it was done in another run, so there is no rate
  }
  report.work = work_;
  const std::string asked = lower(options_.backend);
  if (asked == "auto" && !work_.backend.empty()) {
    report.notes.push_back(text_of("ran on the back end {} ({})", work_.backend, work_.hardware));
  }
  if (asked != "auto" && asked != "cpu" && work_.backend.empty()) {
    report.warnings.push_back(
        text_of("--backend {} was given no work, because a formula answers; {} forces a kernel", asked, forcing_flag));
  }
}

}  // namespace tailbound::kernels
