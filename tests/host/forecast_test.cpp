// Forecasts from logs that are shaped like a real job's.

#include "host/noise/tail_fit.hpp"
#include "tailbound/barrier.hpp"
#include "tests/helpers.hpp"
#include "tests/host/made_job.hpp"

namespace tailbound {
namespace {

Report forecast_from(const StepLog& log, BarrierRequest request, const std::string& settings = "") {
  const Sandbox box;
  request.noise = {"trace:" + settings + "file=" + box.write("log", wide_csv_of(log))};
  return barrier(request);
}

TEST(Forecast, IsWithinTwoPercentAt102400RanksFromALogOf128) {
  const std::vector<double> stages{1.02, 1, 1, 1.1};
  int number = 0;
  for (const MadeJob& job :
       {MadeJob{.pause_prob = 1.0 / 300}, MadeJob{.checkpoint_period = 50}, MadeJob{.stages = stages}, MadeJob{.tp = 8},
        MadeJob{.pause_prob = 1.0 / 300, .stages = stages, .tp = 8, .checkpoint_period = 75}}) {
    const Table row = forecast_from(job.log(), {.ranks = "102400"}).table;
    EXPECT_NEAR(row.number(0, "step_mean_s") / job.true_step_s(102'400), 1, 0.02) << "job " << number++;
  }
}

TEST(Forecast, CheckpointsKeepTheirShareOfTheSteps) {
  const MadeJob job{.checkpoint_period = 50};
  const Table exact = forecast_from(job.log(), {.ranks = "4096"}).table;
  // The noise of a mean of 38,400 times is 5e-5.
  EXPECT_NEAR(exact.number(0, "mean_s"), 1 + job.checkpoint_s * 8 / 128 / 50, 4 * 5e-5);
  EXPECT_LT(exact.number(0, "step_p50_s"), 1 + 5 * MadeJob::cv);
  EXPECT_NEAR(exact.number(0, "step_p99_s"), 1 + job.checkpoint_s, 5 * MadeJob::cv);
  for (const char* method : {"order", "direct"}) {
    const Table sampled = forecast_from(job.log(), {.ranks = "4096", .method = method, .steps = "2500"}).table;
    // A regular step varies by less than one rank's time does.
    EXPECT_NEAR(sampled.number(0, "step_mean_s"), exact.number(0, "step_mean_s"), 4 * MadeJob::cv / 50) << method;
    EXPECT_NEAR(sampled.number(0, "step_p99_s"), exact.number(0, "step_p99_s"), MadeJob::cv) << method;
  }
}

TEST(Forecast, SaysSoWhereItMustDrawRanksAloneThatWaitForEachOther) {
  const StepLog log = MadeJob{.pause_prob = 1.0 / 100, .tp = 8}.log();
  const BarrierRequest coupled{.ranks = "64", .sync = {"stale:steps=1"}, .steps = "2k"};
  EXPECT_THAT(forecast_from(log, coupled).warnings, warns_of("not independent"));
  EXPECT_THAT(forecast_from(log, {.ranks = "64"}).warnings, testing::Not(warns_of("in doubt")));
}

TEST(Forecast, TakesASuspectAtTheLastOfSeveralSpeeds) {
  const auto slowness = [](std::size_t step, std::size_t rank) {
    return rank != 9 || step < 50 ? 1 : step < 150 ? 1.5 : 1.2;
  };
  const Table row =
      forecast_from(MadeJob{.ranks = 32, .steps = 200, .slowness = slowness}.log(), {.ranks = "32"}).table;
  EXPECT_NEAR(row.number(0, "step_mean_s"), 1.2, MadeJob::cv);
}

TEST(Forecast, NamesARankWhoseSpeedChanged) {
  const auto log_slow_in = [](std::size_t first, std::size_t end) {
    const auto slowness = [=](std::size_t step, std::size_t rank) {
      return rank == 9 && step >= first && step < end ? 1.5 : 1;
    };
    return MadeJob{.ranks = 32, .steps = 200, .slowness = slowness}.log();
  };
  const Report throttled = forecast_from(log_slow_in(150, 200), {.ranks = "32"});
  EXPECT_THAT(throttled.warnings, warns_of("rank 9 has had since step 150"));
  EXPECT_NEAR(throttled.table.number(0, "step_mean_s") / throttled.table.number(0, "mean_s"), 1.5 / (1 + 0.5 / 32),
              MadeJob::cv);
  EXPECT_THAT(forecast_from(log_slow_in(50, 100), {.ranks = "32"}).warnings, warns_of("slower until step 100"));
  EXPECT_THAT(forecast_from(log_slow_in(50, 100), {.ranks = "32"}, "last=100,").warnings, testing::IsEmpty());
}

/// `count` evenly spaced quantiles, ascending. `of_above` takes the probability of a larger value.
std::vector<double> quantiles(int count, const std::function<double(double)>& of_above) {
  std::vector<double> values(count);
  for (int i = 0; i < count; ++i) values[i] = of_above((count - i - 0.5) / count);
  return values;
}

TEST(TailFit, APowerLawIsFittedWholeAndPausesAreFittedApartFromTheNoise) {
  const auto power_law =
      noise::choose_tail(quantiles(1000, [](double above) { return std::cbrt(1 / above); }), 1, 20'000);
  ASSERT_TRUE(power_law);
  EXPECT_EQ(power_law->samples, 1000);
  EXPECT_NEAR(power_law->shape, 1.0 / 3, (1 + 1.0 / 3) / std::sqrt(1000));

  std::vector<double> top = quantiles(900, [](double above) { return 1 - 0.004 * std::log(above); });
  for (const double pause : quantiles(100, [](double above) { return 1.12 - 0.04 * above; })) top.push_back(pause);
  const auto pauses = noise::choose_tail(top, 1, 20'000);
  ASSERT_TRUE(pauses);
  EXPECT_GE(pauses->threshold, 1.08);
  EXPECT_EQ(pauses->beyond(1.13 - pauses->threshold), 0);
}

}  // namespace
}  // namespace tailbound
