#include "host/barrier/replicas.hpp"

#include <algorithm>
#include <cmath>
#include <memory>
#include <numeric>
#include <utility>

#include "support/memory.hpp"

namespace tailbound::stragglers {
namespace {

constexpr std::uint64_t most_replicas = 64;
/// The step numbers that each replica has to itself.
constexpr std::uint64_t replica_stride = std::uint64_t{1} << 52;

/// Steps some replicas on, a few milliseconds at a time, and adds up what they do.
class Runner {
 public:
  Runner(const Scenario& scenario, const kernels::StepArrays& arrays, kernels::Engine& engine)
      : clocks_(engine.backend().clocks(arrays, scenario.sync.rule)),
        ranks_(arrays.scalars.ranks),
        round_steps_(scenario.sync.round_steps()) {}

  void start(kernels::Replicas replicas) {
    clocks_->start(replicas);
    count_ = replicas.count;
  }

  /// Calls `visit(replica, time)` with each round's time over its steps, and `pause(steps)` now and then.
  template <class Visit, class Pause>
  void run(std::uint64_t rounds, const Visit& visit, const Pause& pause) {
    const std::uint64_t stretch = std::clamp<std::uint64_t>((1 << 24) / (ranks_ * count_), 16, 4096);
    sums_.assign(count_, 0);
    for (std::uint64_t done = 0; done < rounds * round_steps_; done += stretch) {
      const auto steps = static_cast<std::uint32_t>(std::min(stretch, rounds * round_steps_ - done));
      growth_.resize(count_ * steps);
      clocks_->advance(steps, growth_.data());
      for (std::uint32_t replica = 0; replica < count_; ++replica) {
        for (std::uint32_t step = 0; step < steps; ++step) {
          sums_[replica] += growth_[replica * steps + step];
          if ((done + step + 1) % round_steps_ == 0)
            visit(replica, std::exchange(sums_[replica], 0) / static_cast<double>(round_steps_));
        }
      }
      pause(steps);
    }
  }

  /// How far each replica's mean clock is behind its latest.
  std::vector<double> lags() {
    const std::vector<float> clocks = clocks_->read();
    const std::size_t units = clocks.size() / count_;
    std::vector<double> all;
    for (const float* first = clocks.data(); all.size() < count_; first += units) {
      all.push_back(*std::max_element(first, first + units) -
                    std::accumulate(first, first + units, 0.0) / static_cast<double>(units));
    }
    return all;
  }

 private:
  std::unique_ptr<kernels::Clocks> clocks_;
  std::uint64_t ranks_;
  std::uint64_t round_steps_;
  std::uint64_t count_ = 0;
  std::vector<float> growth_;
  std::vector<double> sums_;
};

/// Gathers times, as a tally takes them best many at once.
class Rounds {
 public:
  Rounds(kernels::StepTally& tally, const kernels::Engine& engine) : tally_(tally), engine_(engine) {}
  void add(double time) { times_.push_back(static_cast<float>(time)); }
  void flush() {
    tally_.add(times_, engine_.simd());
    times_.clear();
  }

 private:
  kernels::StepTally& tally_;
  const kernels::Engine& engine_;
  std::vector<float> times_;
};

kernels::Job clock_job(const Scenario& scenario, kernels::Engine& engine, std::uint64_t chunks,
                       std::uint64_t chunk_replicas, std::uint64_t steps) {
  const kernels::Appetite appetite = engine.backend().appetite();
  const auto ranks = static_cast<std::uint64_t>(scenario.fleet.ranks);
  const double affordable = usable_memory() / 2 / (16.0 * static_cast<double>(ranks));
  const std::uint64_t side_by_side = appetite.clocks_at_once / (ranks + scenario.sync.rule.history());
  return {.task = scenario.task(),
          .plan = {.chunks = chunks,
                   .workers = static_cast<int>(
                       std::clamp<double>(affordable, 1, std::min(engine.threads(), appetite.sweeper_threads))),
                   .chunks_at_once = std::max<std::uint64_t>(side_by_side / chunk_replicas, 1)},
          .amount = static_cast<double>(steps) * static_cast<double>(ranks),
          .unit = "draws",
          .fingerprint = [&] { return scenario.choice.noise.fingerprint; }};
}

/// Each round is a replica of its own, and takes the draws that the barrier takes in the same steps.
ClockTally run_independent(const Scenario& scenario, const kernels::StepArrays& arrays, kernels::Engine& engine) {
  const std::uint64_t round_steps = scenario.sync.round_steps();
  const std::uint64_t rounds = scenario.steps / round_steps;
  const std::uint64_t chunk_rounds = std::clamp<std::uint64_t>((1 << 20) / round_steps / arrays.scalars.ranks, 1, 4096);
  const std::uint64_t side_by_side =
      std::max<std::uint64_t>(engine.backend().appetite().clocks_at_once / arrays.scalars.ranks, 1);
  const bool long_rounds = round_steps > (1 << 26) / arrays.scalars.ranks;
  const kernels::Job job =
      clock_job(scenario, engine, kernels::groups_of(rounds, chunk_rounds), chunk_rounds, scenario.steps);
  return engine.run<ClockTally>(job, [&](ClockTally& tally) {
    return [&, runner = std::make_shared<Runner>(scenario, arrays, engine)](ChunkRange range) {
      Rounds times(tally.rounds, engine);  // flushed only at the end, as the range may be abandoned
      const std::uint64_t end = std::min(rounds, (range.first + range.count) * chunk_rounds);
      for (std::uint64_t first = range.first * chunk_rounds; first < end; first += side_by_side) {
        const auto count = static_cast<std::uint32_t>(std::min(side_by_side, end - first));
        const auto pause = [&](std::uint32_t done) {
          if (long_rounds) engine.within_chunk(static_cast<double>(done) * count / static_cast<double>(scenario.steps));
        };
        runner->start({first * round_steps, round_steps, count});
        runner->run(
            1, [&](std::uint32_t, double time) { times.add(time); }, pause);
      }
      times.flush();
    };
  });
}

ClockTally run_dependent(const Scenario& scenario, const kernels::StepArrays& arrays, std::uint64_t warm_up,
                         kernels::Engine& engine) {
  const std::uint64_t rounds = scenario.steps / scenario.sync.round_steps();
  // More replicas sharpen the interval and feed more cores, and each pays the warm-up.
  const std::uint64_t replicas =
      std::clamp(rounds / (4 * warm_up + 1) / least_replicas * least_replicas, least_replicas, most_replicas);
  const std::uint64_t steps = scenario.steps + replicas * warm_up;
  kernels::Job job = clock_job(scenario, engine, replicas, 1, steps);
  return engine.run<ClockTally>(job, [&](ClockTally& tally) {
    return [&, runner = std::make_shared<Runner>(scenario, arrays, engine)](ChunkRange range) {
      ClockTally own;  // kept apart, as the range may be abandoned
      Rounds times(own.rounds, engine);
      const auto pause = [&](std::uint32_t done) {
        times.flush();
        engine.within_chunk(static_cast<double>(done * range.count) / static_cast<double>(steps));
      };
      const auto lags = [&] { return scenario.sync.drifts() ? runner->lags() : std::vector<double>(range.count); };
      runner->start({range.first * replica_stride, replica_stride, static_cast<std::uint32_t>(range.count)});
      runner->run(
          warm_up, [](std::uint32_t, double) {}, pause);
      const std::vector<double> first_lags = lags();
      std::vector<double> sums(range.count);
      // The first few replicas run one round more than the others.
      for (const bool longer : {false, true}) {
        const auto takes_part = [&](std::uint64_t i) { return !longer || range.first + i < rounds % replicas; };
        if (!takes_part(0)) break;
        const auto add = [&](std::uint32_t i, double time) {
          if (takes_part(i)) sums[i] += time, times.add(time);
        };
        runner->run(longer ? 1 : rounds / replicas, add, pause);
        const std::vector<double> last_lags = lags();
        const std::uint64_t length = rounds / replicas + (longer ? 1 : 0);
        for (std::uint64_t i = 0; i < range.count && takes_part(i); ++i) {
          own.growth[range.first + i] = {sums[i] / static_cast<double>(length),
                                         (sums[i] - last_lags[i] + first_lags[i]) / static_cast<double>(length)};
        }
      }
      tally.merge(own);
    };
  });
}

}  // namespace

void ClockTally::merge(const ClockTally& other) {
  rounds.merge(other.rounds);
  growth.insert(other.growth.begin(), other.growth.end());
}

void transfer(Archive& archive, ClockTally& tally) {
  std::vector<std::pair<std::uint64_t, Growth>> replicas(tally.growth.begin(), tally.growth.end());
  archive(tally.rounds);
  replicas.resize(archive.length(replicas.size()));
  for (auto& [replica, growth] : replicas) archive(replica, growth.latest, growth.mean);
  tally.growth = {replicas.begin(), replicas.end()};
}

std::uint64_t find_warm_up(const Scenario& scenario, const kernels::StepArrays& arrays, kernels::Engine& engine) {
  if (!scenario.sync.drifts()) return 0;
  constexpr int looks = 16;
  // A second or so for each replica, or more when more steps are asked for.
  const std::uint64_t longest = std::max<std::uint64_t>(
      std::clamp<std::uint64_t>(1'000'000'000 / arrays.scalars.ranks, 64, 1 << 20), scenario.steps / least_replicas);
  Runner pilot(scenario, arrays, engine);
  pilot.start({most_replicas * replica_stride, 0, 1});
  double last_lag = 0;
  bool settled_before = false;
  std::uint64_t steps = 0;
  for (std::uint64_t window = 4 * looks; steps < longest; window = steps) {
    double grown = 0;
    double lag = 0;
    for (int look = 0; look < looks; ++look) {
      pilot.run(
          window / looks, [&](std::uint32_t, double time) { grown += time; },
          [&](std::uint32_t) { engine.heed_stop(); });
      lag += pilot.lags().front() / looks;
    }
    // Settled: the ranks have stopped spreading, or spread by under a hundredth of the time that is lost.
    const double lost = grown - static_cast<double>(window) * scenario.fleet.mean_work();
    const bool settled = steps > 0 && lag - last_lag <= std::max(0.01 * lost, 0.0);
    if (settled && settled_before) return steps;
    settled_before = settled;
    last_lag = lag;
    steps += window;
  }
  return std::min(steps, longest);
}

ClockTally run_clocks(const Scenario& scenario, const kernels::StepArrays& arrays, std::uint64_t warm_up,
                      kernels::Engine& engine) {
  return scenario.dependent() ? run_dependent(scenario, arrays, warm_up, engine)
                              : run_independent(scenario, arrays, engine);
}

}  // namespace tailbound::stragglers
