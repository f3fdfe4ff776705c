// The step logs that training frameworks and their tools write.

#include <algorithm>

#include "support/base/format.hpp"
#include "support/base/strings.hpp"
#include "tailbound/logs.hpp"
#include "tests/readers/readers.hpp"

namespace tailbound::readers {
namespace {

std::string time_meaning(int step, int rank, double time_s) { return text_of("{}/{}:{:.7g} ", step, rank, time_s); }

std::string read_numbered_log(const InputFile& file) {
  Context context;
  const StepLog log = read_step_log({.files = {file}}, context);
  std::string meaning;
  for (std::size_t i = 0; i < log.times_s.size(); ++i) {
    meaning += text_of("{}/{}:{:.7g} ", log.step_numbers[i / log.ranks.size()], log.ranks[i % log.ranks.size()],
                       log.times_s[i]);
  }
  return meaning;
}

Sample write_megatron_log(Dice& dice) {
  const std::string prefix = dice.pick({"", "63: ", "[default7]:", "node-3: [rank7]: "});
  const int ranks = dice.between(2, 11);
  const int first = dice.between(1, 2000);
  Sample sample{"using world size: 64, data-parallel size: 2\n"};
  for (int step = first; step < first + 3; ++step) {
    sample.text += text_of(
        "{0} [2026-01-05 12:00:07] iteration {1:8}/  500000 | consumed samples: 64 | elapsed time per iteration (ms): "
        "2100.3 | lm loss: 1.0E+01 |\n{0}times across ranks (ms):\n",
        prefix, step);
    std::vector<double> sums_ms(ranks);
    for (const std::string timer : {"forward-backward", "forward-compute", "backward-compute", "optimizer"}) {
      sample.text += text_of("{}  {}:\n{}", prefix, timer, dice.pick({"", "", "gpu7:41:41 [0] NCCL INFO Using 2\n"}));
      for (int rank = 0; rank < ranks; ++rank) {
        const double time_ms = dice.between(100, 99999) / 100.0;
        sample.text += text_of("{}     rank {:2}: {:.2f}\n", prefix, rank, time_ms);
        sums_ms[rank] += timer.ends_with("compute") ? time_ms : 0;
      }
    }
    for (int rank = 0; rank < ranks; ++rank) sample.meaning += time_meaning(step, rank, sums_ms[rank] / 1e3);
  }
  return sample;
}

/// Each step has two kernels that overlap, one that runs after the step has ended on the host, and a collective.
Sample write_profiler_trace(Dice& dice) {
  const int rank = dice.between(0, 511);
  const int first = dice.between(0, 50);
  std::vector<std::string> events;
  const auto add = [&](const char* category, const std::string& name, int start_us, int duration_us, int correlation) {
    const auto place = events.begin() + dice.between(0, static_cast<int>(events.size()));
    events.insert(place, text_of(R"({{"ph": "X", "cat": "{}", "name": "{}", "pid": 1, "ts": {}.5, "dur": {},)"
                                 "\n"
                                 R"( "args": {{"grid": [1, 2], "correlation": {}}}}})",
                                 category, name, 1'700'000'000'000'000 + start_us, duration_us, correlation));
  };
  int correlation = 0;
  const auto launch = [&](const std::string& name, int launch_us, int start_us, int duration_us) {
    add(dice.pick({"cuda_runtime", "cuda_driver"}), "cudaLaunchKernel", launch_us, 3, ++correlation);
    add("kernel", name, start_us, duration_us, correlation);
  };
  Sample sample;
  for (int step = first; step < first + 3; ++step) {
    const int start_us = 10'000 * step;
    const int overlapping_us = dice.between(600, 900);
    const int late_us = dice.between(100, 400);
    add("user_annotation", text_of("ProfilerStep#{}", step), start_us, 9'990, 0);
    add("gpu_user_annotation", text_of("ProfilerStep#{}", step), start_us + 1000, 9'990, 0);
    launch("gemm", start_us + 10, start_us + 1000, 1000);
    launch("void softmax<float>(float*)", start_us + 20, start_us + 1500, overlapping_us);
    launch(dice.pick({"ncclDevKernel_AllReduce", "rcclGenericKernel"}), start_us + 30, start_us + 3000, 6000);
    launch("adam", start_us + 9000, start_us + 10'100, late_us);
    sample.meaning += time_meaning(step, rank, (500 + overlapping_us + late_us) / 1e6);
  }
  if (dice.flip()) add("user_annotation", text_of("ProfilerStep#{}", first + 3), 10'000 * (first + 3), 20, 0);
  sample.text = text_of(R"({{"displayTimeUnit": "ms", "distributedInfo": {{"rank": {}}}, "traceEvents": [{}]}})", rank,
                        join(events, ",\n"));
  return sample;
}

Sample write_tensorboard_export(Dice& dice) {
  const bool json = dice.flip();
  Sample sample;
  std::vector<std::string> rows;
  for (int step = 10; step <= 40; step += 10) {
    const double time_s = dice.between(1, 999) / 4.0;
    rows.push_back(text_of("{}.25,{},{}", 1'767'000'000 + 7 * step, step, time_s));
    sample.meaning += time_meaning(step, 0, time_s);
  }
  sample.text = json ? "[[" + join(rows, "],\n[") + "]]\n" : "Wall time,Step,Value\n" + join(rows, "\n") + "\n";
  return sample;
}

Sample write_wandb_chart(Dice& dice) {
  const int ranks = dice.between(2, 4);
  const bool extremes = dice.flip();
  Sample sample{"\"Step\""};
  for (int rank = 0; rank < ranks; ++rank) {
    for (const std::string end : {"", "__MIN", "__MAX"})
      sample.text += end.empty() || extremes ? text_of(",\"llama-rank{} - step_time{}\"", rank, end) : "";
  }
  for (int step = 1; step <= 3; ++step) {
    sample.text += text_of("\n\"{}\"", step);
    for (int rank = 0; rank < ranks; ++rank) {
      const double time_s = dice.between(1, 999) / 4.0;
      sample.text += text_of(",\"{}\"{}", time_s, extremes ? R"(,"0.1","300")" : "");
      sample.meaning += time_meaning(step, rank, time_s);
    }
  }
  sample.text += '\n';
  return sample;
}

}  // namespace

std::vector<Reader> log_readers() {
  return {{"megatron_log", write_megatron_log, read_numbered_log},
          {"profiler_trace", write_profiler_trace, read_numbered_log},
          {"tensorboard_export", write_tensorboard_export, read_numbered_log},
          {"wandb_chart", write_wandb_chart, read_numbered_log}};
}

}  // namespace tailbound::readers
