#pragma once

#include <utility>

#include "kernels/barrier/executor_sampler.hpp"
#include "kernels/clocks/executor_clocks.hpp"
#include "kernels/sweep/executor_sweeper.hpp"

namespace tailbound::kernels {

struct ExecutorTraits {
  std::string name;
  std::string hardware;
  int sampler_threads = 1;  ///< more than one lets the host tally one chunk while the device draws the next
  bool uses_host_memory = true;
};

/// A whole back end from an executor. Each worker gets a copy of `executor`, made on its own thread.
template <class Executor>
class ExecutorBackend final : public Backend {
 public:
  ExecutorBackend(Executor executor, ExecutorTraits traits)
      : executor_(std::move(executor)), traits_(std::move(traits)) {}

  [[nodiscard]] std::string name() const override { return traits_.name; }
  [[nodiscard]] std::string hardware() const override { return traits_.hardware; }

  [[nodiscard]] Appetite appetite() const override {
    return {traits_.sampler_threads, 1, std::uint64_t{tuning::sampler_launch_threads} * span_ranks,
            tuning::sampler_launch_threads,
            traits_.uses_host_memory ? tuning::host_clocks : tuning::sampler_launch_threads};
  }

  [[nodiscard]] double sweeper_bytes(const SweepGraph& graph) const override {
    return traits_.uses_host_memory ? executor_sweeper_bytes(graph) : 0;
  }

  [[nodiscard]] std::unique_ptr<Sampler> sampler(const StepArrays& arrays) const override {
    return std::make_unique<ExecutorSampler<Executor>>(executor_, arrays);
  }

  [[nodiscard]] std::unique_ptr<Clocks> clocks(const StepArrays& arrays, const SyncRule& rule) const override {
    return std::make_unique<ExecutorClocks<Executor>>(executor_, arrays, rule);
  }

  [[nodiscard]] std::unique_ptr<Sweeper> sweeper(const SweepGraph& graph) const override {
    return std::make_unique<ExecutorSweeper<Executor>>(executor_, graph);
  }

 private:
  Executor executor_;
  ExecutorTraits traits_;
};

}  // namespace tailbound::kernels
