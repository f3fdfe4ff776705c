#include "tailbound/barrier.hpp"

#include <numbers>

#include "kernels/barrier/step_tally.hpp"
#include "tests/helpers.hpp"

namespace tailbound {
namespace {

double exact_mean(const BarrierRequest& request) { return barrier(request).table.number(0, "exact_mean_s"); }

TEST(ExactBarrier, MeetsClosedForms) {
  EXPECT_NEAR(exact_mean({.ranks = "2", .noise = {"normal:cv=0.1"}}), 1 + 0.1 * std::numbers::inv_sqrtpi, 1e-11);
  EXPECT_NEAR(exact_mean({.ranks = "99", .noise = {"uniform:scale=1"}}), 1 + 0.99 - 0.5, 1e-11);
  EXPECT_NEAR(exact_mean({.ranks = "1e12", .noise = {"exponential:cv=0.1"}}),
              1 + 0.1 * (std::log(1e12) + std::numbers::egamma - 1), 1e-10);
  for (const double alpha : {1.05, 1.5, 3.0}) {
    const double largest = std::exp(std::lgamma(1001) - std::lgamma(1001 - 1 / alpha)) * std::tgamma(1 - 1 / alpha);
    const double expected = 1 + 0.01 * (largest - alpha / (alpha - 1));
    EXPECT_NEAR(exact_mean({.ranks = "1000", .noise = {"pareto:scale=0.01,alpha=" + std::to_string(alpha)}}), expected,
                1e-9 * expected);
  }
  EXPECT_NEAR(
      exact_mean({.ranks = "20", .noise = {"normal:cv=0"}, .sick = {"prob=0.1,factor=3"}, .ranks_per_node = "8"}),
      3 - 2 * std::pow(0.9, 3), 1e-10);
  EXPECT_NEAR(exact_mean({.ranks = "50", .noise = {"normal:cv=0"}, .mean = "2s", .spike = {"prob=0.01,delay=1s"}}),
              3 - std::pow(0.99, 50), 1e-10);
}

TEST(ExactBarrier, MeetsSciPy) {
  EXPECT_NEAR(exact_mean({.ranks = "100k", .noise = {"student:df=4,cv=0.02"}}), 1.40466894, 1e-8);
  EXPECT_NEAR(exact_mean({.ranks = "100k", .sick = {"count=1,factor=1.3"}, .ranks_per_node = "8"}), 1.33701361, 1e-8);
  EXPECT_NEAR(exact_mean({.ranks = "2048", .rank_spread = "0.01"}), 1.07782749, 1e-8);
  EXPECT_NEAR(barrier({.ranks = "100k", .spike = {"prob=1e-6,delay=0.5s"}}).table.number(0, "step_p99_s"), 1.52557377,
              1e-8);
}

TEST(SampledBarrier, BothSamplersMeetTheExactMeanOfAnyMix) {
  for (const char* method : {"order", "direct"}) {
    const Table rows = barrier({.ranks = "1,13,300",
                                .noise = {"weibull:shape=0.7,cv=0.02", "normal:cv=0"},
                                .sick = {"count=1,factor=1.05", "prob=0.02,factor=1.2"},
                                .ranks_per_node = "4",
                                .spike = {"prob=0.002,delay=0.3"},
                                .rank_spread = "0,0.02",
                                .method = method,
                                .steps = "20k"})
                           .table;
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const double standard_error = (rows.number(row, "step_mean_hi_s") - rows.number(row, "step_mean_s")) / 1.96;
      EXPECT_NEAR(rows.number(row, "step_mean_s"), rows.number(row, "exact_mean_s"), 4.5 * standard_error)
          << method << " row " << row;
    }
  }
}

TEST(SampledBarrier, IntervalsCoverNineteenTimesInTwenty) {
  constexpr int seeds = 300;
  for (const char* method : {"order", "direct"}) {
    int covered = 0;
    for (std::uint64_t seed = 0; seed < seeds; ++seed) {
      const Table row = barrier({.ranks = "50", .noise = {"exponential:cv=0.1"}, .method = method, .steps = "500"},
                                {.backend = "cpu", .seed = seed})
                            .table;
      const double exact = row.number(0, "exact_mean_s");
      covered += row.number(0, "step_mean_lo_s") <= exact && exact <= row.number(0, "step_mean_hi_s") ? 1 : 0;
    }
    EXPECT_NEAR(covered, 0.95 * seeds, 3 * std::sqrt(seeds * 0.95 * 0.05)) << method;
  }
}

TEST(SampledBarrier, TheHistogramFollowsTheExactTail) {
  const Table rows =
      barrier({.ranks = "1Ki", .noise = {"pareto:alpha=3,cv=0.02"}, .steps = "1M", .histogram = true}).table;
  ASSERT_GT(rows.size(), 40);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const double exact = rows.number(row, "exact_survival");
    EXPECT_NEAR(rows.number(row, "survival"), exact, 5 * std::sqrt(exact * (1 - exact) / 1e6) + 1e-6);
  }
}

TEST(SampledBarrier, WarnsWhereItShouldNotBeTrusted) {
  const Report endless = barrier({.ranks = "8", .noise = {"pareto:alpha=1.5,scale=0.01"}, .steps = "1000"});
  EXPECT_EQ(endless.table.text(0, "step_mean_lo_s"), "");
  EXPECT_THAT(endless.warnings, warns_of("variance"));
  EXPECT_THAT(barrier({.ranks = "8", .noise = {"student:df=2.5,cv=0.01"}, .steps = "1000"}).warnings,
              warns_of("too narrow"));
  EXPECT_THAT(barrier({.ranks = "8", .spike = {"prob=1e-4,delay=50"}, .steps = "1000"}).warnings, warns_of("rare"));
  EXPECT_THAT(barrier({.ranks = "8", .noise = {"normal:cv=0.4"}}).warnings, warns_of("negative"));
  EXPECT_THAT(barrier({.ranks = "8", .sick = {"prob=0.1,factor=2"}}).warnings, warns_of("--ranks-per-node"));
  EXPECT_THAT(barrier({.ranks = "8", .steps = "10k"}).warnings, testing::IsEmpty());
}

TEST(SampledBarrier, ARareEventIsWarnedOfWhetherOrNotTheRunMeetsIt) {
  for (std::uint64_t seed = 1; seed <= 20; ++seed) {
    EXPECT_THAT(
        barrier({.ranks = "8", .spike = {"prob=3e-5,delay=50"}, .method = "direct", .steps = "1000"}, {.seed = seed})
            .warnings,
        warns_of("a spike is a rare event"));
  }
}

TEST(SampledBarrier, WhatCannotRunIsRefused) {
  EXPECT_REFUSED(barrier({.ranks = "8", .sick = {"count=9,factor=2"}}), "count=9");
  EXPECT_REFUSED(barrier({.ranks = "1e12", .method = "direct"}), "1000000000000");
  EXPECT_REFUSED(barrier({.ranks = "1e15", .noise = {"pareto:alpha=1.01,scale=1e6"}, .steps = "10"}), "overflows");
  EXPECT_REFUSED(barrier({.ranks = "1000", .rank_spread = "0.5"}), "0.5");
}

TEST(StepTally, HasExactMomentsAndQuantilesToAHundredthOfAPercent) {
  constexpr int count = 100'001;
  std::vector<float> times(count);
  std::iota(times.begin(), times.end(), -1000);
  for (const auto& simd : kernels::cpu::simd_targets()) {
    kernels::StepTally tally;
    kernels::StepTally rest;
    tally.add(std::span(times).subspan(777), simd);
    rest.add(std::span(times).first(777), simd);
    tally.merge(rest);
    EXPECT_EQ(tally.mean(), 49'000);
    EXPECT_DOUBLE_EQ(tally.variance(), count * (count + 1.0) / 12);
    EXPECT_NEAR(tally.quantile(0.01), 98'000, 9.8);
  }
}

}  // namespace
}  // namespace tailbound
