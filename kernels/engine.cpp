#include "kernels/engine.hpp"

#include <utility>

#include "kernels/backends/cpu/simd.hpp"
#include "kernels/barrier/step_archive.hpp"
#include "support/base/format.hpp"
#include "support/base/memory.hpp"
#include "support/base/strings.hpp"

namespace tailbound::kernels {

namespace {

int threads_of(const RunOptions& options) {
  constexpr int most_threads = 1024;
  if (options.threads < 0 || options.threads > most_threads)
    refuse("`threads`: {} must be from 1 to {}", options.threads, most_threads);
  return options.threads == 0 ? available_threads() : options.threads;
}

/// The processes besides the first on which a device could not serve, and what the first of them met.
struct Setbacks {
  std::uint64_t processes = 0;
  std::string first;
};

void transfer(Archive& archive, Setbacks& setbacks) { archive(setbacks.processes, setbacks.first); }

}  // namespace

Engine::Engine(RunOptions options, const std::string& arguments)
    : options_(std::move(options)), threads_(threads_of(options_)), placement_(options_) {
  static_cast<void>(cpu::simd_target(options_.simd));  // refuses an unknown one before any work
  if (arguments.empty() && !options_.checkpoint.empty())
    refuse("`checkpoint={}`: only the commands barrier, pipeline, distances and aas keep one", options_.checkpoint);
  if (!options_.cluster && options_.checkpoint.empty()) return;
  RunOptions stoppable = options_;
  stoppable.stop = stop_;
  journal_.emplace(stoppable, arguments);
}

Engine::Engine(RunOptions options, std::unique_ptr<Backend> backend)
    : options_(std::move(options)), threads_(threads_of(options_)), placement_(std::move(backend)) {}

void Engine::agree(StepArrays& arrays, const Fingerprint& fingerprint) {
  if (journal_ && journal_->drop_corrected(fingerprint)) {
    warnings_.add("checkpoint-redone", text_of("{}: an earlier release wrote it with a model of the log that has since "
                                               "been corrected, so the draws from that log on are made again",
                                               options_.checkpoint));
  }
  const std::string tables = journal_ ? journal_->agree([&] { return saved(arrays); }) : "";
  Archive archive(tables);
  if (!tables.empty()) archive(arrays);
}

std::string Engine::from_first(const std::function<std::string()>& bytes) const {
  return journal_ ? journal_->from_first(bytes) : bytes();
}

TextFile Engine::read(const InputFile& file, Digest digest) const {
  const auto bytes = [&] { return bytes_of(file, digest); };
  return decode_text(name_of(file), file.contents ? bytes() : from_first(bytes));
}

void Engine::abandonable(const std::function<void()>& chunk) const {
  if (!journal_) return chunk();
  const CancellationScope scope(&stop_);
  try {
    chunk();
  } catch (const Cancelled&) {
    throw Abandoned();
  }
}

CancellationScope Engine::enter() const {
  if (stop_()) throw Cancelled("stopped");
  return CancellationScope(&stop_);
}

void Engine::save_and_stop() {
  if (journal_) journal_->stop();
  throw Cancelled("stopped");
}

void Engine::start_part(std::size_t part, std::size_t parts) {
  part_ = static_cast<double>(std::min(part, std::max<std::size_t>(parts, 1) - 1));
  parts_ = static_cast<double>(std::max<std::size_t>(parts, 1));
  if (parts > 1) progress(text_of("row {} of {}", part + 1, parts), 0);
}

void Engine::progress(const std::string& task, double share) {
  // A thread that finds another in the callback has nothing new to say, and does not wait.
  if (!options_.progress || reporting_.exchange(true)) return;
  const std::unique_ptr<std::atomic<bool>, void (*)(std::atomic<bool>*)> release(
      &reporting_, [](std::atomic<bool>* reporting) { *reporting = false; });
  const double within = within_;
  options_.progress(task, (part_ + std::min(within > 0 && task == task_ ? within : share, 1.0)) / parts_);
}

void Engine::within_chunk(double share) {
  if (journal_ && journal_->stopping()) throw Abandoned();
  check_cancelled();
  within_ += share * (options_.cluster ? options_.cluster->size() : 1);
  progress(task_, 0);
}

void Engine::begin(const Job& job) {
  const double processes = std::min<double>(options_.cluster ? options_.cluster->size() : 1, job.chunks);
  const double cores = std::clamp<double>(static_cast<double>(job.chunks) / processes, 1, threads_);
  placement_.choose({job.core_s / processes, static_cast<int>(cores), job.gpu_floor_s});
  task_ = job.task;
  within_ = 0;
}

void Engine::staff(const Job& job, ChunkPlan& part) const {
  const Backend& backend = *placement_.chosen().front();
  const WorkerNeeds needs = job.needs(backend);
  part.chunks_at_once = std::max<std::uint64_t>(needs.chunks_at_once, 1);
  // A GPU's thread only waits for it. Other workers have memory of their own, and together take at most half.
  part.workers = backend.is_gpu() ? static_cast<int>(placement_.chosen().size())
                                  : static_cast<int>(std::clamp<double>(usable_memory() / 2 / (needs.host_bytes + 1), 1,
                                                                        std::min(threads_, backend.limits().workers)));
}

void Engine::record(const Job& job, std::size_t workers, double seconds) {
  if (job.unit != work_.unit) work_ = {};  // draws and pairs do not add up
  work_ = {.backend = placement_.chosen().front()->name(),
           .hardware = placement_.hardware(),
           .threads = std::max({work_.threads, static_cast<int>(workers), 1}),
           .kernel_s = work_.kernel_s + seconds,
           .amount = work_.amount + job.amount,
           .unit = job.unit};
  if (const std::string why = placement_.explanation(); !why.empty()) add_once(explanations_, why);
}

/// Only the first process prints, so it has to hear of the others' devices.
std::string Engine::gather_setbacks() const {
  if (!options_.cluster) return "";
  Setbacks own;
  if (options_.cluster->rank() > 0 && !placement_.setbacks().empty())
    own = {1, text_of("in process {}, {}", options_.cluster->rank(), placement_.setbacks().front())};
  const auto all =
      loaded<Setbacks>(options_.cluster->combine(saved(own), [](const std::string& first, const std::string& second) {
        auto sum = loaded<Setbacks>(first);
        const auto other = loaded<Setbacks>(second);
        sum = {sum.processes + other.processes, sum.processes > 0 ? sum.first : other.first};
        return saved(sum);
      }));
  return all.processes > 1 ? text_of("{}; {} more processes passed over a GPU too", all.first, all.processes - 1)
                           : all.first;
}

void Engine::conclude() {
  if (journal_) journal_->save();
  if (journal_ && journal_->resumed()) work_.amount = 0;  // some of it was done in another run, so there is no rate
  setbacks_elsewhere_ = gather_setbacks();
}

std::vector<std::string> Engine::notes() const {
  std::vector<std::string> all;
  if (journal_ && journal_->resumed()) all.push_back("went on from the checkpoint " + options_.checkpoint);
  all.insert(all.end(), placement_.setbacks().begin(), placement_.setbacks().end());
  if (!setbacks_elsewhere_.empty()) all.push_back(setbacks_elsewhere_);
  all.insert(all.end(), explanations_.begin(), explanations_.end());
  return all;
}

}  // namespace tailbound::kernels
